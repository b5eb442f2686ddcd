package translate

import (
	"slices"
	"time"
)

// Apps pass through states in between: they close a row and insert its successor, or
// split a part off a row before they move it, and may commit each step alone.

// machinePace is the most time between two statements of one job, allowing for
// servers whose clocks give whole seconds.
const machinePace = 2 * time.Second

// net adds each leg that only carries on an edit to the leg that began it, and returns the others.
func (t *Translator) net(legs []*leg, operations []*movement) []*leg {
	fresh := slices.ContainsFunc(operations, func(m *movement) bool { return !m.Old })
	both := slices.ContainsFunc(legs, func(l *leg) bool { return !sameWay(l.Change, legs[0].Change) })
	if fresh || both && len(legs) > 1 {
		return legs
	}
	alone := len(legs) == 1
	return slices.DeleteFunc(legs, func(l *leg) bool {
		l.Lone = true
		earlier := l.vessel.lastLeg()
		if earlier == nil || !l.continues(earlier, alone) {
			return false
		}
		earlier.absorb(l)
		t.touchLeg(earlier)
		t.matchAwaited(earlier)
		return true
	})
}

func (v *vessel) lastLeg() *leg {
	if last := v.queue.Back(); last != nil {
		return last.Value.(*leg)
	}
	return nil
}

// continues reports whether two legs of a vessel are halves of one edit.
func (l *leg) continues(earlier *leg, alone bool) bool {
	if !earlier.untouched() || !earlier.Lone {
		return false
	}
	quick := alone && apart(earlier.At, l.At) <= machinePace
	sameLot := l.movedLot() == earlier.movedLot()
	if !l.changesRows() || !earlier.changesRows() {
		// A part was split off a row, or merged into it.
		return quick && sameLot && l.changesRows() != earlier.changesRows() && equal(l.Change, -earlier.Change)
	}
	successor := earlier.RowOpened != earlier.RowClosed && l.RowOpened != earlier.RowOpened && sameLot
	return successor || quick
}

func (l *leg) changesRows() bool { return l.RowOpened || l.RowClosed }

// merge makes one change of a leg and its vessel's next.
func (t *Translator) merge(l *leg) {
	later := l.next()
	l.absorb(later)
	t.touchLeg(l)
	t.close(later)
	t.leave(later)
}
