package units

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestVolumesAreSpeltForPeople(t *testing.T) {
	for _, c := range []struct {
		unit          Display
		volume        ledger.Volume
		amount, brief string
	}{
		{Litres, 4_920_000, "4,920.000 L", "4920 L"},
		{Litres, -750, "-0.750 L", "-0.75 L"},
		{Hectolitres, 4_920_000, "49.20000 hL", "49.2 hL"},
		{Gallons, 3_785_411, "1,000.00 gal", "1000 gal"},
		{Gallons, -60_000, "-15.85 gal", "-15.85 gal"},
		{Gallons, 1, "0.0003 gal", "0.0003 gal"},
		{Gallons, 0, "0.00 gal", "0 gal"},
	} {
		if amount, brief := c.unit.Amount(c.volume), c.unit.Brief(c.volume); amount != c.amount || brief != c.brief {
			t.Errorf("%d mL are %q and %q, want %q and %q", c.volume, amount, brief, c.amount, c.brief)
		}
	}
}

func TestATypedVolumeMayCarryItsUnit(t *testing.T) {
	for text, want := range map[string]Typed{
		"10": 37_854, "10 gal": 37_854, "10gal": 37_854, " 10\u00a0US gallons ": 37_854, "10 L": 10_000, "2.5 hl": 250_000, "750 mL": 750,
		"1 m3": 1_000_000, "1 m³": 1_000_000, "1 imp gal": 4546, "all": All, "All of  it": All, "1,200.00 gal": 4_542_494,
	} {
		if got, err := Gallons.ParseTyped(text); got != want || err != nil {
			t.Errorf("%q is %d mL (%v), want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "gal", "1,250 gal", "1.250,00", "12,50.0", "0,250.0", "10 kg", "1 ML", "2 bbl", "1e3", "0.0001 L", "9223372036854775.807 L", strings.Repeat("9", 30)} {
		if got, err := Gallons.ParseTyped(text); err == nil {
			t.Errorf("%q is taken for %d mL", text, got)
		}
	}
}

func TestANumberReadsBackAsTheSameMillilitres(t *testing.T) {
	for unit := range Gallons + 1 {
		for ml := range ledger.Volume(4000) {
			volume := ml * (1 + ml*ml)
			if back, err := unit.Parse(unit.Number(volume)); back != volume {
				t.Fatalf("%d mL come back from %s %s as %d (%v)", volume, unit.Number(volume), unit, back, err)
			}
		}
	}
}

func TestJSONTakesLitresOrAText(t *testing.T) {
	var got []Typed
	err := json.Unmarshal([]byte(`[40.5, "40.5", "10 gal", "all of it", null]`), &got)
	if text, _ := json.Marshal(got); err != nil || string(text) != `[40.500,40.500,37.854,"all",0.000]` {
		t.Errorf("got %s (%v)", text, err)
	}
}

func TestJSONGainsTheUnitBesideItsLitres(t *testing.T) {
	for given, want := range map[string]string{
		`{"litres_20c":-60.000,"a":[{"capacity_litres":null}]}`: `{"litres_20c":-60.000,"hectolitres_20c":-0.60000,"a":[{"capacity_litres":null,"capacity_hectolitres":null}]}`,
		`{"litres_20c_by_kind":{"top":4.000}}`:                  `{"litres_20c_by_kind":{"top":4.000},"hectolitres_20c_by_kind":{"top":0.04000}}`,
		`{"litres_20c":1.000,"hectolitres_20c":0.01000}`:        `{"litres_20c":1.000,"hectolitres_20c":0.01000}`,
		`{"attributes":{"litres":"5"},"note":"{\"litres\":5}"}`: `{"attributes":{"litres":"5"},"note":"{\"litres\":5}"}`,
	} {
		if got := string(Hectolitres.AddToJSON([]byte(given))); got != want {
			t.Errorf("%s becomes %s, want %s", given, got, want)
		}
	}
}
