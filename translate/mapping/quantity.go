package mapping

import (
	"math"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// measure reads volumes from a row, in the row's own unit.
type measure struct {
	unit      *units.Unit
	unitField *field
}

// Figure is a volume, and how the source wrote it. Text is empty for NULL.
type Figure struct {
	Volume ledger.Volume `json:"ml,omitempty"`
	Text   string        `json:"text,omitempty"`
	Unit   string        `json:"unit,omitempty"`
}

func (g measure) read(s *Scope, f *field) (Figure, error) {
	value, err := f.value(s)
	text := strings.TrimSpace(value.Text)
	if err != nil || text == "" {
		return Figure{}, err
	}
	u := g.unit
	if g.unitField != nil && text != "0" {
		name, err := g.unitField.value(s)
		if err == nil {
			u, err = units.Named(name.Text)
		}
		if err != nil {
			return Figure{}, err
		}
	}
	volume, err := u.Volume(text)
	if err != nil {
		return Figure{}, err
	}
	return Figure{Volume: volume, Text: text, Unit: u.Name}, nil
}

// thermometer reads temperatures from a row.
type thermometer struct {
	field      *field
	fahrenheit bool
}

// read returns degrees Celsius, or nil if there are none or they are implausible.
func (m thermometer) read(s *Scope) *float64 {
	degrees, ok := number(m.field.optional(s))
	if m.fahrenheit {
		degrees = units.Celsius(degrees)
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

// Outside these, in °C, a probe is broken. They are also the range of OIML R 22.
const coldest, warmest = -20.0, 40.0
