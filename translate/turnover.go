package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
)

// In one change, a vessel may have been emptied of one lot and filled with
// another, as when tanks are racked one into the next. Its net change is then no
// amount that ever moved.

// unfold makes two legs of each vessel that was emptied and filled, if another vessel
// shows where a lot went or came from.
func (t *Translator) unfold(legs []*leg, isDue func(*leg) bool) {
	if !slices.ContainsFunc(legs, (*leg).replacesLot) {
		return
	}
	byLot, changes := map[string][]*leg{}, map[ledger.Volume]*leg{}
	for _, l := range legs {
		changes[l.Change] = l
		for _, p := range l.Lots {
			if p.Lot != "" && len(byLot[p.Lot]) < horizon {
				byLot[p.Lot] = append(byLot[p.Lot], l)
			}
		}
	}
	var turned []*leg
	for _, l := range legs {
		if !l.replacesLot() {
			continue
		}
		out, in := outAndIn(l.Lots)
		went, came := t.counterpart(out, byLot[out.Lot]), t.counterpart(in, byLot[in.Lot])
		// Another vessel's plain change may account for the net one, as when a blend gets a new name.
		other := changes[-l.Change]
		accounted := other != nil && !other.replacesLot()
		// Vessels that hold equally much are more likely to have swapped labels than wine.
		relabelled := went == came && equal(l.Change, 0)
		shown := slices.DeleteFunc([]*leg{went, came}, func(l *leg) bool { return l == nil })
		if len(shown) > 0 && !accounted && !relabelled && slices.ContainsFunc(append(shown, l), isDue) {
			turned = append(turned, l)
		}
	}
	for _, l := range turned {
		t.split(l)
	}
}

// replacesLot reports whether all of a vessel's one lot went, and another came.
func (l *leg) replacesLot() bool {
	if len(l.Lots) != 2 {
		return false
	}
	out, in := outAndIn(l.Lots)
	return out.Volume < 0 && in.Volume > 0 && equal(l.Before, -out.Volume)
}

// split leaves a leg its fall, and puts its rise into a new one just behind it.
func (t *Translator) split(l *leg) {
	out, in := outAndIn(l.Lots)
	filled := *l
	filled.N, filled.Before, filled.Held, filled.RowClosed, filled.saved = t.number(), 0, nil, false, false
	filled.Change, filled.Lots, filled.Rows = in.Volume, []book.Portion{in}, slices.Clone(l.Rows)
	l.Change, l.Lots, l.RowOpened = out.Volume, []book.Portion{out}, false

	filled.queued = l.vessel.queue.InsertAfter(&filled, l.queued)
	filled.opened = l.vessel.open.InsertAfter(&filled, l.opened)
	l.transaction.legs = append(l.transaction.legs, &filled)
	l.transaction.open++
	t.window.legs[filled.N] = &filled
	t.touchLeg(l)
	t.touchLeg(&filled)
}

// inferAll makes movements of some jobs. Where tanks have changed places, each job
// would wait for another to make room, so one wine is in work meanwhile.
func (t *Translator) inferAll(jobs []job) {
	jobOf := map[*leg]int{}
	for i, j := range jobs {
		for _, l := range j.legs {
			jobOf[l] = i
		}
	}
	for i, j := range jobs {
		m := t.inferred(j)
		if !isCircular(jobs, i, jobOf) {
			t.takeWhole(m, j.legs)
			continue
		}
		falls, rises := fallsAndRises(j.legs)
		var drawn ledger.Volume
		for _, l := range falls {
			drawn -= l.Change
			delete(jobOf, l)
		}
		work, second := t.workVessel("", m.At), *m
		second.N = t.number()
		m.Sides, second.Sides = []side{sideOf(work, drawn)}, []side{sideOf(work, -drawn)}
		t.takeWhole(m, falls)
		t.takeWhole(&second, rises)
	}
}

// isCircular reports whether the jobs that must empty a job's vessels first lead back to it.
func isCircular(jobs []job, first int, jobOf map[*leg]int) bool {
	for at, steps := first, 0; steps < horizon; steps++ {
		next, waits := 0, false
		for _, l := range jobs[at].legs {
			if before := l.queued.Prev(); before != nil && l.Change > 0 && !waits {
				next, waits = jobOf[before.Value.(*leg)]
			}
		}
		if !waits || next == first {
			return waits
		}
		at = next
	}
	return false
}

func outAndIn(two []book.Portion) (out, in book.Portion) {
	if two[0].Volume > two[1].Volume {
		return two[1], two[0]
	}
	return two[0], two[1]
}

// counterpart returns a leg in which a portion's lot went the other way by about as
// much, by itself or with all the others in which it did. It is nil if there is none.
func (t *Translator) counterpart(p book.Portion, legs []*leg) (last *leg) {
	var all ledger.Volume
	for _, l := range legs {
		for _, q := range l.Lots {
			if q.Lot != p.Lot || !sameWay(q.Volume, -p.Volume) {
				continue
			}
			all, last = all+q.Volume, l
			if t.tolerance().balances(q.Volume, -p.Volume) {
				return l
			}
		}
	}
	if !t.tolerance().balances(all, -p.Volume) {
		return nil
	}
	return last
}
