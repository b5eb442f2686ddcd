package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/excise"
	"github.com/cellarledger/cellarledger/ledger"
)

// Gallons is a number of hundredths of a US gallon.
type Gallons int64

// factor says that so many millilitres are so many hundredths of a gallon.
type factor struct{ millilitres, hundredths int64 }

var (
	// regulation is 0.26417 gallons to the litre, at which 27 CFR 24.300 has litres converted.
	regulation = factor{1_000_000, 26_417}
	// exact is 3.785411784 litres to the gallon, at which the ledger takes gallons in.
	exact = factor{473_176_473, 12_500_000}
)

// factorOf gives a cellar that counts in gallons its own figures back. The regulation's factor would make 9,999.92 of 10,000.
func factorOf(rules excise.Rules) factor {
	if rules.InGallons {
		return exact
	}
	return regulation
}

// String gives gallons with two decimals, such as "-15.85".
func (g Gallons) String() string {
	if g < 0 {
		return "-" + (-g).String()
	}
	return fmt.Sprintf("%d.%02d", g/100, g%100)
}

// Gallons converts a volume as the worksheet does.
func (b *Basis) Gallons(volume ledger.Volume) Gallons { return factorOf(b.Rules).nearest(volume) }

// InAppGallons is in exact US gallons, so that a figure which the app has in gallons comes out as it was typed.
func InAppGallons(volume ledger.Volume) Gallons { return exact.nearest(volume) }

// nearest rounds to the nearest hundredth, and a half upwards.
func (f factor) nearest(volume ledger.Volume) Gallons {
	floor, fraction := f.split(volume)
	return floor + Gallons(2*fraction/f.millilitres)
}

// split rounds down, and returns what that dropped, of which f.millilitres make a hundredth.
func (f factor) split(volume ledger.Volume) (floor Gallons, fraction int64) {
	whole, rest := int64(volume)/f.millilitres, int64(volume)%f.millilitres
	if rest < 0 {
		whole, rest = whole-1, rest+f.millilitres
	}
	return Gallons(whole*f.hundredths + rest*f.hundredths/f.millilitres), rest * f.hundredths % f.millilitres
}

// round fills in the gallons of a column, so that it adds up as printed.
//
// Lines 1 and 31 are rounded to the nearest, as they must agree with other periods.
// Every line between them is rounded up or down, by largest remainder, so that they
// bridge the two. That is always possible, and keeps each within a hundredth.
func (c *Figures) round(by factor) {
	c[excise.LineOpening].Gallons, c[excise.LineClosing].Gallons = by.nearest(c[excise.LineOpening].Volume), by.nearest(c[excise.LineClosing].Volume)
	type flow struct {
		line     excise.Line
		sign     Gallons
		floor    Gallons
		fraction int64
	}
	var flows []flow
	missing := c[excise.LineClosing].Gallons - c[excise.LineOpening].Gallons
	for _, line := range excise.Lines() {
		if !line.Moves() {
			continue
		}
		f := flow{line: line, sign: 1}
		if !line.Inward() {
			f.sign = -1
		}
		f.floor, f.fraction = by.split(ledger.Volume(f.sign) * c[line].Volume)
		flows, missing = append(flows, f), missing-f.floor
	}
	slices.SortStableFunc(flows, func(a, b flow) int { return cmp.Compare(b.fraction, a.fraction) })
	for i, f := range flows {
		if Gallons(i) < missing {
			f.floor++
		}
		c[f.line].Gallons = f.sign * f.floor
	}
}
