package cellar

import (
	"math"

	"github.com/cellarledger/cellarledger/ledger"
)

// Standard deviations of the instruments.
const (
	meterError       = 0.0025 // of what flowed
	dipError         = 0.001  // of what is in the vessel
	thermometerError = 0.2    // °C
)

func (c *Cellar) noise(deviation float64) float64 {
	if c.flawless {
		return 0
	}
	return deviation * c.random.NormFloat64()
}

// figure rounds as people write: whole litres, and tenths for little wine.
func (c *Cellar) figure(amount float64) ledger.Volume {
	step := ledger.Litre
	switch {
	case c.flawless:
		step = 1
	case amount < 300:
		step = ledger.Litre / 10
	}
	return step * ledger.Volume(math.Round(amount/litres(step)))
}

func (c *Cellar) meter(amount float64) ledger.Volume {
	return c.figure(amount * (1 + c.noise(meterError)))
}

func (c *Cellar) dipstick(v *Vessel) ledger.Volume {
	return min(c.figure(v.level()*(1+c.noise(dipError))), v.Capacity)
}

// thermometer reads a vessel's temperature for the app, if there is one to read.
func (c *Cellar) thermometer(v *Vessel) *float64 {
	if !v.thermometer || v.wine.lot == nil {
		return nil
	}
	v.reported = tenth(v.wine.celsius + c.noise(thermometerError))
	return new(v.reported)
}

func wholeLitres(v ledger.Volume) ledger.Volume {
	return max(1, (v+ledger.Litre/2)/ledger.Litre) * ledger.Litre
}
