package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/ledger"
)

// Unit is a unit to show volumes in. The zero Unit is litres.
type Unit int

// The units.
const (
	InLitres Unit = iota
	InHectolitres
	InGallons // US wine gallons of 231 cubic inches
)

var gallon, _ = measure.Parse(InGallons.String())

var mlPerGallon = gallon.Size.Shift(3).InexactFloat64()

// ParseUnit reads a unit's name or symbol.
func ParseUnit(text string) (Unit, error) {
	named, _ := measure.Parse(text)
	for u := range InGallons + 1 {
		if u.String() == named.Name {
			return u, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a unit: give L, hL or gal (US gallons)", text)
}

// String returns the unit's symbol, such as "hL".
func (u Unit) String() string { return [...]string{"L", "hL", "gal"}[u] }

// Name returns the unit's name in the plural, such as "hectolitres".
func (u Unit) Name() string { return [...]string{"litres", "hectolitres", "gallons"}[u] }

// Title returns the heading of a table's column of volumes.
func (u Unit) Title() string { return strings.ToUpper(u.Name()) }

// Field returns the name of a volume in JSON and CSV, such as "gallons_20c".
func (u Unit) Field() string { return u.Name() + "_20c" }

// Number gives a volume for programs, with enough decimals to tell any two
// volumes apart: three for litres, five for hectolitres and four for gallons.
func (u Unit) Number(v ledger.Volume) string {
	switch u {
	case InHectolitres:
		return decimal(int64(v), 5)
	case InGallons:
		return decimal(int64(math.Round(float64(v)*1e4/mlPerGallon)), 4)
	}
	return v.String()
}

// Format gives a volume for people, such as "1,299.7265".
func (u Unit) Format(v ledger.Volume) string { return show.Grouped(u.Number(v)) }

// decimal moves the point of a whole number to the left.
func decimal(n int64, places int) string {
	sign := ""
	if n < 0 {
		sign, n = "-", -n
	}
	digits := fmt.Sprintf("%0*d", places+1, n)
	return sign + digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}
