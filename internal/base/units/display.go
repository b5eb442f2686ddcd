package units

import (
	"errors"
	"math"
	"regexp"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/ledger"
)

// Display is the unit in which people read volumes. The zero Display is litres.
type Display int

// The units that a site may be read in.
const (
	Litres Display = iota
	Hectolitres
	Gallons // US wine gallons of 231 cubic inches
)

var mlPerGallon = usGallon.ml.InexactFloat64()

// ParseDisplay reads a unit's name or symbol. Its error continues a sentence that begins with that.
func ParseDisplay(text string) (Display, error) {
	named, _ := measure.Parse(text)
	for d := range Gallons + 1 {
		if d.String() == named.Name {
			return d, nil
		}
	}
	return Litres, errors.New("is not a unit: give L, hL or gal (US gallons)")
}

// String returns the unit's symbol, such as "hL".
func (d Display) String() string { return [...]string{"L", "hL", "gal"}[d] }

// Name returns the unit's name in the plural, such as "hectolitres".
func (d Display) Name() string { return [...]string{"litres", "hectolitres", "gallons"}[d] }

// Singular returns the name of one, such as "hectolitre".
func (d Display) Singular() string { return strings.TrimSuffix(d.Name(), "s") }

// Title returns the heading of a table's column of volumes.
func (d Display) Title() string { return strings.ToUpper(d.Name()) }

// Field returns the name of a volume in JSON and CSV, such as "gallons_20c".
func (d Display) Field() string { return d.Name() + "_20c" }

// Size returns one of this unit in millilitres.
func (d Display) Size() float64 { return [...]float64{1000, 100_000, mlPerGallon}[d] }

// Number gives a volume for programs, with enough decimals to tell any two
// volumes apart: three for litres, five for hectolitres and four for gallons.
func (d Display) Number(v ledger.Volume) string {
	switch d {
	case Hectolitres:
		return show.Decimal(int64(v), 5)
	case Gallons:
		return d.Rounded(v, 4)
	}
	return v.String()
}

// Rounded gives a volume to a number of decimals.
func (d Display) Rounded(v ledger.Volume, places int) string {
	return show.Decimal(int64(math.Round(float64(v)*math.Pow10(places)/d.Size())), places)
}

// Format gives a volume for a cell, such as "4,920.000".
func (d Display) Format(v ledger.Volume) string { return show.Grouped(d.read(v)) }

// Amount gives a cell's figure with its unit, such as "4,920.000 L".
func (d Display) Amount(v ledger.Volume) string { return d.Format(v) + " " + d.String() }

// Brief spells a volume for a sentence, such as "60 L" or "0.75 gal".
func (d Display) Brief(v ledger.Volume) string {
	return strings.TrimSuffix(strings.TrimRight(d.read(v), "0"), ".") + " " + d.String()
}

var litresAmount = regexp.MustCompile(`\d[\d,]*\.\d{3} L\b`)

// Reword puts into this unit each [Display.Amount] of litres in a text that the ledger has stored.
func (d Display) Reword(text string) string {
	return litresAmount.ReplaceAllStringFunc(text, func(amount string) string {
		volume, err := Litres.Parse(strings.ReplaceAll(amount, ",", ""))
		if err != nil {
			return amount
		}
		return d.Amount(volume)
	})
}

// read gives gallons to the hundredth, since a thousand of them are no whole number of millilitres
// and would else read 999.9999. A trace of wine still does not read as none.
func (d Display) read(v ledger.Volume) string {
	if d == Gallons && (v == 0 || float64(v.Abs()) >= mlPerGallon/200) {
		return d.Rounded(v, 2)
	}
	return d.Number(v)
}
