package cellar

import (
	"fmt"
	"math"

	"github.com/cellarledger/cellarledger/ledger"
)

// stage is how far a wine has come, which decides its next job.
type stage int

const (
	fermenting stage = iota // to be racked off its gross lees
	young                   // to be racked again
	clean                   // to go to barrel, if it is red and there is wood
	aged                    // to be blended or fined
	chilling                // to be filtered, after cold stabilisation
	ready                   // to be bottled or sold
)

// takeIn presses at harvest, and buys wine in bulk when tanks stand idle.
func (c *Cellar) takeIn() {
	idle := len(c.all(Tank, (*Vessel).empty))
	switch {
	case c.harvest():
		for range 1 + c.random.IntN(2) {
			if to := pick(c, c.all(Fermenter, (*Vessel).empty)); to != nil && idle > 2 {
				c.press(to)
			} else if to := c.vacant(Tank, 2500); to != nil && idle > 8 && c.chance(0.3) {
				c.press(to)
			}
		}
	case idle > 6 && c.chance(0.25):
		amount := c.between(2000, 9000)
		if to := c.vacant(Tank, amount); to != nil {
			c.do(job{
				kind: ledger.KindReceive, note: fmt.Sprintf("received by tanker, docket %d", c.jobs),
				lot: c.newLot(pick(c, grapes), c.today().Year()-1), flows: []flow{{to: to, amount: amount}},
			})
			c.advance(to, young, 5, 20)
		}
	}
}

// press fills a vessel with one to three loads.
func (c *Cellar) press(to *Vessel) {
	lot, w := c.newLot(pick(c, grapes), c.today().Year()), pick(c, c.crew)
	loads, total := 1+c.random.IntN(3), c.between(0.6, 0.8)*to.room()
	for load := 0; load < loads && to.awaits == nil; load++ {
		c.do(job{
			kind: ledger.KindReceive, note: fmt.Sprintf("press load %d, %s", load+1, lot.Code), lot: lot, worker: w,
			flows: []flow{{to: to, amount: total / float64(loads) * c.between(0.85, 1.15)}},
		})
	}
	c.advance(to, fermenting, 9, 16)
}

func (c *Cellar) advance(v *Vessel, to stage, soonest, latest int) {
	v.wine.stage, v.wine.due = to, c.days(soonest, latest)
}

// makeWine does the jobs that are due. One that finds no tank waits, and wine
// that has waited three weeks is sold to make room.
func (c *Cellar) makeWine() {
	for _, v := range c.vessels {
		if !v.filled() || v.wine.due > c.day || v.Class != Tank && v.Class != Fermenter && v.Class != Bottling {
			continue
		}
		switch stage := v.wine.stage; {
		case v.wine.due < c.day-21:
			c.sell(v)
		case stage == fermenting:
			c.rackOffLees(v)
		case stage == young:
			if to := c.move(ledger.KindRack, "second racking", v, c.between(0.004, 0.015)); to != nil {
				c.advance(to, clean, 5, 30)
			}
		case stage == clean:
			c.fillBarrels(v)
		case stage == aged:
			if !c.blend(v) {
				c.fine(v)
			}
		case stage == chilling:
			if to := c.move(ledger.KindFilter, "crossflow", v, c.between(0.003, 0.012)); to != nil {
				c.advance(to, ready, 10, 90)
			}
		default:
			c.finish(v)
		}
	}
}

// drain is the flow of all of a vessel's wine, less a share that is lost.
func drain(from, to *Vessel, lost float64) flow {
	return flow{from: from, to: to, amount: from.level() * (1 - lost), drains: true}
}

// move empties a vessel into a vacant tank, which it returns. It may find none.
func (c *Cellar) move(kind ledger.Kind, note string, from *Vessel, lost float64) *Vessel {
	to := c.vacant(Tank, from.level())
	if to != nil {
		c.do(job{kind: kind, note: note, flows: []flow{drain(from, to, lost)}})
	}
	return to
}

// rackOffLees sends the clear wine to a tank, and the lees to theirs or down the drain.
func (c *Cellar) rackOffLees(from *Vessel) {
	if c.chance(0.5) {
		if to := c.move(ledger.KindRack, "off gross lees", from, c.between(0.03, 0.1)); to != nil {
			c.advance(to, young, 20, 45)
		}
		return
	}
	share := c.between(0.03, 0.06)
	lees := from.level() * share
	to, leesTank := c.vacant(Tank, from.level()), pick(c, c.all(Lees, func(v *Vessel) bool { return v.awaits == nil && v.room() > lees }))
	if to == nil || leesTank == nil {
		return
	}
	c.do(job{kind: ledger.KindRack, note: "off gross lees", flows: []flow{
		{from: from, to: leesTank, amount: lees},
		drain(from, to, share+c.between(0.001, 0.006)),
	}})
	c.advance(to, young, 20, 45)
}

// blend may put a wine and one or two others together, as a new lot.
func (c *Cellar) blend(base *Vessel) bool {
	if !c.chance(0.5) {
		return false
	}
	flows, total := []flow{drain(base, nil, c.between(0, 0.004))}, base.level()
	for _, v := range c.all(Tank, (*Vessel).filled) {
		if v == base || v.wine.stage < clean || v.wine.lot.red() != base.wine.lot.red() || len(flows) == 3 || c.chance(0.5) {
			continue
		}
		part := drain(v, nil, c.between(0, 0.004))
		if v.spare() > 1500 && c.chance(0.6) {
			part = flow{from: v, amount: 100 * math.Floor(c.between(0.2, 0.6)*v.spare()/100)}
		}
		flows, total = append(flows, part), total+part.amount
	}
	tanks := c.tanksFor(total)
	if tanks == nil || len(flows) == 1 {
		return false
	}
	blend := job{kind: ledger.KindBlend, note: "as the bench trial", lot: c.newLot(base.wine.lot.Grape, base.wine.lot.Vintage)}
	var room float64
	for _, to := range tanks {
		room += to.room()
	}
	for _, f := range flows {
		for i, to := range tanks {
			blend.flows = append(blend.flows, flow{from: f.from, to: to, amount: f.amount * to.room() / room, drains: f.drains && i == len(tanks)-1})
		}
	}
	c.do(blend)
	for _, to := range tanks {
		c.advance(to, aged, 10, 30)
	}
	return true
}

// tanksFor returns one vacant tank that takes a volume, or two that do together, or nil.
func (c *Cellar) tanksFor(volume float64) []*Vessel {
	if one := c.vacant(Tank, volume); one != nil && c.chance(0.6) {
		return []*Vessel{one}
	}
	halves := c.all(Tank, func(v *Vessel) bool { return v.empty() && v.room() > 0.51*volume })
	if len(halves) < 2 {
		return nil
	}
	return halves[:2]
}

// fine draws the wine off its finings, or the finings from under the wine.
func (c *Cellar) fine(v *Vessel) {
	lost := c.between(0.005, 0.025)
	if c.chance(0.4) {
		c.do(job{kind: ledger.KindFine, note: "bentonite", flows: []flow{{from: v, to: v, amount: v.spare(), loss: lost * v.level()}}})
	} else {
		v = c.move(ledger.KindFine, "off bentonite", v, lost)
	}
	if v == nil {
		return
	}
	c.advance(v, chilling, 10, 18)
}

// finish sells a wine, bottles it where it lies, or sends it to the bottling tank.
func (c *Cellar) finish(v *Vessel) {
	line := c.vacant(Bottling, v.level())
	switch {
	case v.Class == Bottling:
		c.bottle(v)
	case c.chance(0.2):
		c.sell(v)
	case line != nil && c.chance(0.8):
		c.do(job{kind: ledger.KindTransfer, flows: []flow{drain(v, line, c.between(0, 0.003))}})
		c.advance(line, ready, 1, 2)
	default:
		c.bottle(v)
	}
}

// bottle fills cases of twelve, as many as the wine or the day allows.
func (c *Cellar) bottle(v *Vessel) {
	const perCase, perDay = 9, 6300
	run := drain(v, nil, c.between(0.003, 0.01))
	run.amount = perCase * math.Floor(run.amount/perCase)
	if v.spare() > perDay {
		run = flow{from: v, amount: perDay, loss: c.between(10, 40)}
		v.wine.due = c.day + 1
	}
	c.do(job{kind: ledger.KindBottle, note: fmt.Sprintf("bottled %.0f cases", run.amount/perCase), counted: true, flows: []flow{run}})
}

func (c *Cellar) sell(v *Vessel) {
	note := fmt.Sprintf("sold in bulk, docket %d", c.jobs)
	c.do(job{kind: ledger.KindDispatch, note: note, flows: []flow{drain(v, nil, c.between(0, 0.003))}})
}
