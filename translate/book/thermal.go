package book

import (
	"cmp"
	"math"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// allowancePerDegree is the share of a volume by which a reading may miss the book
// for each degree of warming or cooling: wine is not pure water and ethanol, and
// tanks expand too.
const allowancePerDegree = 0.0001

// MostCorrection is more than any temperature does to a volume.
const MostCorrection = 0.05

// leastDegrees is the allowance between two readings at one temperature, which
// thermometers give only to a tenth of a degree.
const leastDegrees = 0.3

// Wine is the state in which wine was measured.
type Wine struct {
	// Celsius is nil if no temperature was taken. Alcohol, in % vol, then plays no part.
	Celsius *float64
	Alcohol float64
}

// Factor returns what one of the app's litres in the vessel is at 20 °C. Without a
// temperature, the wine keeps the correction that it came with.
func (v *Vessel) Factor(w Wine) float64 {
	if w.Celsius != nil {
		return FactorAt(*w.Celsius, w.Alcohol)
	}
	if v.Corrected == 0 {
		return 1
	}
	// Beyond any real correction, the ratio is only the rounding of dregs.
	carried := float64(v.Book()-v.Tolerated) / float64(v.Gauge())
	if math.Abs(carried-1) < MostCorrection {
		return carried
	}
	return 1
}

// Restate corrects the litres that had no temperature so far. It returns how many those
// were, and what they gain, which is still to be posted.
func (v *Vessel) Restate(w Wine) (assumed, gain ledger.Volume) {
	if w.Celsius == nil || v.Corrected == 1 {
		return 0, 0
	}
	assumed = share.Scale(v.Book(), 1-v.Corrected)
	if v.Corrected == 0 {
		v.Agreed = w.Celsius
	}
	v.Corrected = 1
	return assumed, share.Scale(assumed, v.Factor(w)) - assumed
}

// Allowance is the gap that temperature alone may open in a reading of a volume.
func (v *Vessel) Allowance(celsius *float64, volume ledger.Volume) ledger.Volume {
	return share.Scale(volume.Abs(), v.ThermalShare(celsius))
}

// ThermalShare is the allowance as a share of the volume.
func (v *Vessel) ThermalShare(celsius *float64) float64 {
	if celsius == nil || v.Agreed == nil {
		return 0
	}
	return allowancePerDegree * max(leastDegrees, math.Abs(*celsius-*v.Agreed))
}

// Agree notes that book and reading agree at a temperature, if there is one.
func (v *Vessel) Agree(celsius *float64) {
	v.Agreed, v.Doubt, v.Tolerated = cmp.Or(celsius, v.Agreed), 0, 0
}

// mix notes that an amount is about to join the book, of which a share is corrected.
func (v *Vessel) mix(amount ledger.Volume, corrected float64) {
	if book := v.Book(); book <= 0 {
		v.Corrected = corrected
	} else if amount > 0 && corrected != v.Corrected {
		v.Corrected = (v.Corrected*float64(book) + corrected*float64(amount)) / float64(book+amount)
	}
}

func sameTemperature(a, b *float64) bool {
	return a == b || a != nil && b != nil && *a == *b
}
