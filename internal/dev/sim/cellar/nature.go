package cellar

import "math"

// Shares of a vessel's wine that go each day.
const (
	woodEvaporation  = 0.035 / 365
	steelEvaporation = 0.004 / 365
	fermentationLoss = 0.001
)

// ambient is the cellar's temperature: 19 °C in August and 9 °C in February.
func (c *Cellar) ambient() float64 {
	return tenth(14 + 5*math.Cos(2*math.Pi*float64(c.today().YearDay()-220)/365))
}

// weather does to the wine what a day does, with nobody watching.
func (c *Cellar) weather() {
	ambient := c.ambient()
	for _, v := range c.vessels {
		w := &v.wine
		if w.lot == nil {
			continue
		}
		target, loss := ambient, steelEvaporation
		switch {
		case v.Class == Barrel:
			loss = woodEvaporation * c.between(0.3, 1.7)
		case w.stage == fermenting && w.lot.red():
			target, loss = 27, fermentationLoss
		case w.stage == fermenting:
			target, loss = 15, fermentationLoss
		case w.stage == chilling:
			target = -2
		}
		w.celsius = tenth(w.celsius + 0.35*(target-w.celsius))
		if !c.flawless {
			w.litres *= 1 - loss
		}
	}
}

func tenth(x float64) float64 { return math.Round(10*x) / 10 }
