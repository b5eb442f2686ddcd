package units

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/ledger"
)

// typed has no comma in its figure, since 1,250 is a thousand times more in one country than in the next.
var typed = regexp.MustCompile(`^([-+]?\d+\.?\d*)[\s\p{Zs}]*(\pL.*)?$`)

// grouped begins with a figure as tables show it, such as 1,250.00, where the point settles what the commas are.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+\.\d+`)

// Parse reads a volume that somebody typed, such as "10 gal". A bare figure is in this unit.
// Litres are exact, and other units are rounded to the millilitre.
func (d Display) Parse(text string) (ledger.Volume, error) {
	plain := grouped.ReplaceAllStringFunc(strings.TrimSpace(text), func(figure string) string { return strings.ReplaceAll(figure, ",", "") })
	parts := typed.FindStringSubmatch(plain)
	if parts == nil && strings.Contains(text, ",") {
		return 0, fmt.Errorf("%.40q is not a volume, since a comma has two readings: write a figure such as 1250 or 1.25", text)
	}
	if parts == nil {
		return 0, fmt.Errorf("%.40q is not a volume: give %s such as 4920.5, or a figure with its unit, such as \"10 gal\"", text, d.Name())
	}
	figure, name := parts[1], cmp.Or(parts[2], d.String())
	unit, _ := measure.Parse(name)
	if unit.Measures != measure.Volume {
		return 0, fmt.Errorf("%.40q is not a volume: its unit must be L, hL, mL, m3, gal or imp_gal", text)
	}
	if unit.Name == Litre.Name {
		return ledger.ParseLitres(figure)
	}
	return sized(unit.Name).Volume(figure)
}

// Typed is a volume that somebody gave for a movement, or [All].
type Typed ledger.Volume

// All stands for all that there is. No figure that can be typed is so large.
const All = Typed(math.MaxInt64)

// ParseTyped is like [Display.Parse], and also reads "all" and "all of it".
func (d Display) ParseTyped(text string) (Typed, error) {
	if words := strings.ToLower(strings.Join(strings.Fields(text), " ")); words == "all" || words == "all of it" {
		return All, nil
	}
	volume, err := d.Parse(text)
	if Typed(volume) == All {
		return 0, fmt.Errorf("%.40q is not a volume that can be booked", text)
	}
	return Typed(volume), err
}

// Volume is zero for [All], which only the book can tell.
func (t Typed) Volume() ledger.Volume {
	if t == All {
		return 0
	}
	return ledger.Volume(t)
}

// MarshalJSON gives litres, or "all".
func (t Typed) MarshalJSON() ([]byte, error) {
	if t == All {
		return []byte(`"all"`), nil
	}
	return t.Volume().MarshalJSON()
}

// UnmarshalJSON reads a number of litres, or a text such as "10 gal" or "all".
func (t *Typed) UnmarshalJSON(data []byte) (err error) {
	var text string
	if data[0] != '"' || json.Unmarshal(data, &text) != nil {
		return (*ledger.Volume)(t).UnmarshalJSON(data)
	}
	*t, err = Litres.ParseTyped(text)
	return err
}
