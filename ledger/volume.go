package ledger

import (
	"fmt"
	"strconv"
	"strings"
)

// Volume is a whole number of millilitres, at 20 °C unless its name says otherwise.
type Volume int64

const (
	// Litre is the unit in which volumes are shown.
	Litre Volume = 1000
	// MaxVolume bounds a posting either way. At ten thousand million litres it is
	// far beyond any tank, and far from where sums overflow.
	MaxVolume = 10_000_000_000 * Litre
)

// String gives litres with three decimals, such as "-60.000".
func (v Volume) String() string { return string(v.appendTo(make([]byte, 0, 24))) }

func (v Volume) appendTo(text []byte) []byte {
	ml := uint64(v)
	if v < 0 {
		text, ml = append(text, '-'), -ml
	}
	text = strconv.AppendUint(text, ml/1000, 10)
	return append(text, '.', '0'+byte(ml/100%10), '0'+byte(ml/10%10), '0'+byte(ml%10))
}

// Abs returns the volume without its sign.
func (v Volume) Abs() Volume { return max(v, -v) }

// ParseLitres reads a decimal number of litres exactly. It refuses a fourth
// decimal, which would have to be rounded.
func ParseLitres(text string) (Volume, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) <= 3 && strings.TrimLeft(whole, "+-") != "" {
		if ml, err := strconv.ParseInt(whole+(fraction + "000")[:3], 10, 64); err == nil {
			return Volume(ml), nil
		}
	}
	return 0, fmt.Errorf("%q is not a volume: give litres with at most three decimals, such as 4920.5", text)
}

// MarshalJSON gives litres as a number with three decimals.
func (v Volume) MarshalJSON() ([]byte, error) { return v.appendTo(make([]byte, 0, 16)), nil }

// UnmarshalJSON reads a number of litres, as [ParseLitres] does.
func (v *Volume) UnmarshalJSON(data []byte) (err error) {
	if string(data) != "null" {
		*v, err = ParseLitres(string(data))
	}
	return err
}
