// Package units turns figures in the units that cellars use into volumes, and
// volumes into words.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/ledger"
)

// largest is the most that one figure may be. It leaves room for sums within what
// a posting may be.
const largest = ledger.MaxVolume / 100

// Unit is a unit of volume.
type Unit struct {
	Name string
	ml   decimal.Decimal
}

// Litre is the unit where none is named.
var Litre = sized("L")

var (
	hectolitre, millilitre, cubicMetre = sized("hL"), sized("mL"), sized("m3")
	usGallon, ukGallon                 = sized("gal"), sized("imp_gal")
	fluidOunce                         = sized("fl oz")
	// Only a mapping can say that bbl is a size. On a sheet it may as well count casks.
	barrel = &Unit{"bbl", usGallon.ml.Mul(decimal.NewFromInt(31))}
)

func sized(name string) *Unit {
	u, _ := measure.Parse(name)
	return &Unit{u.Name, u.Size.Shift(3)}
}

// Named returns the unit with a name or symbol. It knows fewer than [measure.Parse]:
// nobody is shown how a row of the app was read, so a doubtful one goes to review.
func Named(name string) (*Unit, error) {
	switch strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s") {
	case "l", "litre", "liter":
		return Litre, nil
	case "hl", "hectolitre", "hectoliter":
		return hectolitre, nil
	case "ml", "millilitre", "milliliter":
		return millilitre, nil
	case "gal", "gallon":
		return usGallon, nil
	case "imp_gal":
		return ukGallon, nil
	case "m3", "m³":
		return cubicMetre, nil
	case "bbl":
		return barrel, nil
	case "fl oz", "fl. oz.", "fl_oz", "floz":
		return fluidOunce, nil
	}
	return nil, fmt.Errorf("%.40q is not a unit: the units are L, hL, mL, m3, gal, imp_gal, bbl and fl oz", name)
}

// Volume rounds a figure in this unit to millilitres. It is done once, to the
// source's absolute figure, so that differences never drift.
func (u *Unit) Volume(figure string) (ledger.Volume, error) {
	if u == Litre {
		if volume, err := ledger.ParseLitres(figure); err == nil && -largest <= volume && volume <= largest {
			return volume, nil
		}
	}
	// The float is only a guard: an exponent could make the exact figure enormous.
	rough, err := strconv.ParseFloat(figure, 64)
	ml := math.Abs(rough) * u.ml.InexactFloat64()
	if err == nil && ml < 0.1 {
		return 0, nil
	}
	if err == nil && ml <= float64(largest) {
		if exact, err := decimal.NewFromString(figure); err == nil {
			return ledger.Volume(exact.Mul(u.ml).Round(0).IntPart()), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a volume that can be booked", figure)
}

// Figure spells a volume in this unit, to the nearest hundredth of a litre or better.
func (u *Unit) Figure(volume ledger.Volume) string {
	return decimal.NewFromInt(int64(volume)).DivRound(u.ml, int32(len(u.ml.Round(0).String())-1)).String()
}

// Celsius converts degrees Fahrenheit.
func Celsius(fahrenheit float64) float64 { return math.Round((fahrenheit-32)/1.8*1000) / 1000 }
