package cellar

import (
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Class is what a vessel is used for.
type Class string

// The classes of vessel.
const (
	Fermenter Class = "fermenter" // filled from the press only
	Tank      Class = "tank"
	Bottling  Class = "bottling" // feeds the bottling line
	Keg       Class = "keg"      // holds wine for topping
	Lees      Class = "lees"
	Barrel    Class = "barrel"
)

// Vessel is anything that holds wine. Its exported fields never change.
type Vessel struct {
	ID       int
	Name     string
	Class    Class
	Capacity ledger.Volume

	wine wine    // the truth
	book Content // what the app has been told

	thermometer bool
	reported    float64   // the temperature that the app last had
	busyUntil   time.Time // the end of the last job on it
	awaits      *job      // a job whose entry is late; no wine moves until it is made
}

// wine is what is really in a vessel.
type wine struct {
	lot     *Lot
	litres  float64 // at 20 °C
	celsius float64
	stage   stage
	due     int // the day on which its next job is due
}

// expansion is the room that one litre at 20 °C takes at the wine's temperature.
// Its coefficient is that of water, raised by alcohol and extract, and falls in
// a straight line towards the cold. It is not the translator's table, which is
// for water and ethanol alone: no real wine follows that exactly.
func (w wine) expansion() float64 {
	const water, perAlcohol, extract, perDegree = 2.07e-4, 5e-6, 1e-5, 1.1e-5
	if w.lot == nil {
		return 1
	}
	warmth := w.celsius - 20
	return 1 + (water+perAlcohol*w.lot.Alcohol+extract+perDegree*warmth/2)*warmth
}

// level is what a perfect dip would read.
func (v *Vessel) level() float64 { return v.wine.litres * v.wine.expansion() }

// room is how much more fits in.
func (v *Vessel) room() float64 { return litres(v.Capacity) - v.level() }

// spare is how much can be drawn without emptying the vessel or its book.
func (v *Vessel) spare() float64 { return 0.9 * min(v.level(), litres(v.book.Volume)) }

func (v *Vessel) empty() bool  { return v.awaits == nil && v.wine.lot == nil }
func (v *Vessel) filled() bool { return v.awaits == nil && v.wine.lot != nil }

// pour mixes wine in. What is already there keeps its name and its schedule.
func (v *Vessel) pour(w wine) {
	if v.wine.lot == nil {
		v.wine = w
		return
	}
	total := v.wine.litres + w.litres
	v.wine.celsius = tenth(v.wine.celsius + (w.celsius-v.wine.celsius)*w.litres/total)
	v.wine.litres = total
}

func litres(v ledger.Volume) float64 { return float64(v) / float64(ledger.Litre) }
