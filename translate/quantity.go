package translate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// hair is the most by which two figures differ and are still equal: apps
	// round when they convert units.
	hair ledger.Volume = 2
	// largest is the most that a row may hold. It leaves room for sums within
	// what a posting may be.
	largest = ledger.MaxVolume / 100
)

func equal(a, b ledger.Volume) bool { return (a - b).Abs() <= hair }

// unit is a unit of volume.
type unit struct {
	name string
	ml   decimal.Decimal
}

var (
	litre      = &unit{"L", decimal.New(1000, 0)}
	hectolitre = &unit{"hL", decimal.New(100_000, 0)}
	millilitre = &unit{"mL", decimal.New(1, 0)}
	usGallon   = &unit{"gal", decimal.New(3_785_411_784, -6)}
	ukGallon   = &unit{"imp_gal", decimal.New(454_609, -2)}
)

func unitNamed(name string) (*unit, error) {
	switch strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s") {
	case "l", "litre", "liter":
		return litre, nil
	case "hl", "hectolitre", "hectoliter":
		return hectolitre, nil
	case "ml", "millilitre", "milliliter":
		return millilitre, nil
	case "gal", "gallon":
		return usGallon, nil
	case "imp_gal":
		return ukGallon, nil
	}
	return nil, fmt.Errorf("%.40q is not a unit: the units are L, hL, mL, gal and imp_gal", name)
}

// volume rounds a figure in this unit to millilitres. It is done once, to the
// source's absolute figure, so that differences never drift.
func (u *unit) volume(figure string) (ledger.Volume, error) {
	if u == litre {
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

// gauge reads volumes from a row, in the row's own unit.
type gauge struct {
	unit      *unit
	unitField *field
}

// figure is a volume, and how the source wrote it. Text is empty for NULL.
type figure struct {
	Volume ledger.Volume `json:"ml,omitempty"`
	Text   string        `json:"text,omitempty"`
	Unit   string        `json:"unit,omitempty"`
}

func (g gauge) read(s *scope, f *field) (figure, error) {
	value, err := f.value(s)
	text := strings.TrimSpace(value.Text)
	if err != nil || text == "" {
		return figure{}, err
	}
	u := g.unit
	if g.unitField != nil && text != "0" {
		name, err := g.unitField.value(s)
		if err == nil {
			u, err = unitNamed(name.Text)
		}
		if err != nil {
			return figure{}, err
		}
	}
	volume, err := u.volume(text)
	if err != nil {
		return figure{}, err
	}
	return figure{Volume: volume, Text: text, Unit: u.name}, nil
}

// thermometer reads temperatures from a row.
type thermometer struct {
	field      *field
	fahrenheit bool
}

// read returns degrees Celsius, or nil if there are none or they are implausible.
func (m thermometer) read(s *scope) *float64 {
	degrees, ok := number(m.field.optional(s))
	if m.fahrenheit {
		degrees = math.Round((degrees-32)/1.8*1000) / 1000
	}
	if !ok || degrees < coldest || degrees > warmest {
		return nil
	}
	return new(degrees)
}

func number(value capture.Value) (float64, bool) {
	if value.Text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value.Text), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// litres spells a volume for a sentence, such as "60 L" or "0.75 L".
func litres(volume ledger.Volume) string {
	return capture.NumberValue(volume.String()).Text + " L"
}
