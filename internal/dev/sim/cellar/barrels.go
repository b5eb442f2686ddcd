package cellar

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// A row is barrels that were filled together, and are topped and emptied together.
type row struct {
	barrels    []*Vessel
	top, empty int // the days on which these are due
}

// rowLength is 3 to 15 barrels in a cellar of 300, and fewer in a small one.
func (c *Cellar) rowLength() int { return 3 + c.random.IntN(1+min(12, len(c.vessels)/20)) }

// fillBarrels fills a row from a tank. What is left when the wood or the wine
// runs short ages in steel.
func (c *Cellar) fillBarrels(from *Vessel) {
	barrels := c.all(Barrel, (*Vessel).empty)
	barrels = barrels[:min(len(barrels), c.rowLength(), int(from.spare()/240))]
	if len(barrels) == 0 || !from.wine.lot.red() {
		c.advance(from, aged, 20, 120)
		return
	}
	fill := job{kind: ledger.KindTransfer, note: "to barrel", counted: true}
	for _, barrel := range barrels {
		fill.flows = append(fill.flows, flow{from: from, to: barrel, amount: barrel.room()})
	}
	c.do(fill)
	c.rows = append(c.rows, &row{barrels: barrels, top: c.days(14, 28), empty: c.days(180, 330)})
	c.advance(from, clean, 1, 3)
}

func (c *Cellar) tendBarrels() {
	c.rows = slices.DeleteFunc(c.rows, func(r *row) bool {
		switch {
		case slices.ContainsFunc(r.barrels, func(v *Vessel) bool { return v.awaits != nil }):
		case r.empty <= c.day && c.emptyBarrels(r):
			return true
		case r.top <= c.day && !c.flawless:
			c.top(r)
		}
		return false
	})
}

// emptyBarrels racks a row into a tank, and leaves its lees behind.
func (c *Cellar) emptyBarrels(r *row) bool {
	to := c.vacant(Tank, 230*float64(len(r.barrels)))
	if to == nil {
		return false
	}
	rack, lost := job{kind: ledger.KindRack, note: "out of barrel"}, c.between(0.005, 0.02)
	for _, barrel := range r.barrels {
		rack.flows = append(rack.flows, drain(barrel, to, lost))
	}
	c.do(rack)
	c.advance(to, aged, 3, 20)
	return true
}

// top fills a row to the bung from a keg. Half the time the ullage is entered
// first; otherwise the books only show that the keg went down.
func (c *Cellar) top(r *row) {
	keg := pick(c, c.all(Keg, func(v *Vessel) bool { return v.filled() && v.spare() > 4*float64(len(r.barrels)) }))
	if keg == nil {
		return
	}
	r.top = c.days(21, 35)
	topping := job{kind: ledger.KindTop, note: "topping", worker: pick(c, c.crew), counted: true, minor: true, keepsFull: c.chance(0.5)}
	for _, barrel := range r.barrels {
		if ullage := min(tenth(barrel.room()), 4); ullage >= 0.2 {
			topping.flows = append(topping.flows, flow{from: keg, to: barrel, amount: ullage})
		}
	}
	if len(topping.flows) == 0 {
		return
	}
	if !topping.keepsFull {
		c.enterUllage(&topping)
	}
	c.do(topping)
}

func (c *Cellar) enterUllage(topping *job) {
	w := topping.worker
	entry := c.newEntry(ledger.KindObserve, w, w.spend(c.minutes(5, 15), topping.vessels()))
	for _, f := range topping.flows {
		if after := (Content{f.to.book.Lot, f.to.Capacity - c.figure(f.amount)}); after != f.to.book {
			entry.Legs = append(entry.Legs, Leg{Vessel: f.to, Before: f.to.book, After: after})
		}
	}
	if len(entry.Legs) > 0 {
		c.file(entry)
	}
}
