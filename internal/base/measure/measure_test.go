package measure

import (
	"strings"
	"testing"

	"github.com/shopspring/decimal"
)

func TestSpellingsNameTheirUnit(t *testing.T) {
	for want, spellings := range map[string]string{
		"L": "l|Liter|litres|Lts.|ℓ|(L)", "hL": "HL|ettolitri|Hektoliter", "mL": "ml", "gal": "Gallons|US gal|galões", "imp_gal": "imp. gal|imp_gal|Imperial gallons",
		"m³": "m³|m3", "°C": "°C|ºC|℃|deg C", "°F": "F|℉", "cm": "cm", "in": `inches|"`, "%": "% vol.", "": "|oo|ms|ls|barrels|1000 L",
	} {
		for spelling := range strings.SplitSeq(spellings, "|") {
			if u, ok := Parse(spelling); u.Name != want || ok != (want != "") {
				t.Errorf("%q is %q, want %q", spelling, u.Name, want)
			}
		}
	}
}

func TestFiguresConvertWithinAQuantity(t *testing.T) {
	for _, c := range [][4]string{
		{"49.2", "hl", "L", "4920"}, {"1000", "gal", "L", "3785.411784"}, {"59", "°F", "°C", "15"}, {"15", "°C", "°F", "59"},
		{"10", "in", "cm", "25.4"}, {"1", "kg", "L", ""}, {"1", "kg", "lb", ""},
	} {
		from, _ := Parse(c[1])
		to, _ := Parse(c[2])
		if got, ok := from.Convert(decimal.RequireFromString(c[0]), to); ok != (c[3] != "") || ok && got.String() != c[3] {
			t.Errorf("%v gives %s, %t", c, got, ok)
		}
	}
}
