package cellar

import (
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
)

// chores are the small jobs of any day.
func (c *Cellar) chores() {
	for _, v := range append(c.all(Fermenter, (*Vessel).filled), c.all(Tank, (*Vessel).filled)...) {
		switch {
		case !v.filled():
		case v.level() < 500:
			c.mergeRemnant(v)
		case c.chance(0.04):
			c.do(job{
				kind: ledger.KindSample, note: fmt.Sprintf("lab sample %d", c.jobs), counted: true, minor: true,
				flows: []flow{{from: v, amount: pick(c, []float64{0.5, 0.75, 0.75, 1.5, 2})}},
			})
		case c.chance(0.02):
			w := pick(c, c.crew)
			entry := c.newEntry(Addition, w, w.spend(c.minutes(5, 15), nil))
			entry.Lines, entry.Note = []Line{{To: v}}, "30 mg/L"
			c.file(entry)
		case v.wine.stage >= clean && c.chance(0.02):
			c.shift(v)
		case v.wine.stage >= aged && c.chance(0.003):
			c.rename(v)
		}
	}
	for _, keg := range c.all(Keg, func(v *Vessel) bool { return v.filled() && v.spare() < 70 }) {
		if from := pick(c, c.all(Tank, func(v *Vessel) bool { return v.filled() && v.wine.stage >= clean && v.spare() > 500 })); from != nil {
			c.do(job{kind: ledger.KindTransfer, note: "wine for the keg", flows: []flow{{from: from, to: keg, amount: 200}}})
		}
	}
	for _, v := range c.all(Lees, func(v *Vessel) bool { return v.filled() && v.room() < 900 }) {
		c.sell(v)
	}
}

// shift moves a round figure of wine: to take up the headspace of a tank of the
// same colour, or to split a lot.
func (c *Cellar) shift(from *Vessel) {
	amount := pick(c, []float64{50, 100, 100, 200, 250, 500, 500, 1000, 2000})
	to := pick(c, c.all(Tank, func(v *Vessel) bool {
		fits := v != from && v.room() > 1.1*amount
		return fits && (v.empty() && amount >= 1000 || v.filled() && v.wine.stage >= clean && v.wine.lot.red() == from.wine.lot.red())
	}))
	if to != nil && from.spare() > 2*amount {
		c.do(job{kind: ledger.KindTransfer, minor: amount <= 100, flows: []flow{{from: from, to: to, amount: amount}}})
	}
}

// mergeRemnant empties a tank that holds too little to keep into one of the same colour.
func (c *Cellar) mergeRemnant(from *Vessel) {
	to := pick(c, c.all(Tank, func(v *Vessel) bool {
		return v != from && v.filled() && v.room() > 600 && v.wine.lot.red() == from.wine.lot.red()
	}))
	if to != nil {
		c.do(job{kind: ledger.KindTransfer, note: "remnant", flows: []flow{drain(from, to, c.between(0, 0.01))}})
	}
}

// rename gives a wine a new lot number.
func (c *Cellar) rename(v *Vessel) {
	lot := c.newLot(v.wine.lot.Grape, v.wine.lot.Vintage)
	lot.Alcohol, v.wine.lot = v.wine.lot.Alcohol, lot
	w := pick(c, c.crew)
	entry := c.newEntry(ledger.KindRelabel, w, w.spend(c.minutes(1, 5), []*Vessel{v}))
	entry.Legs = []Leg{{Vessel: v, Before: v.book, After: Content{lot, v.book.Volume}}}
	c.file(entry)
}
