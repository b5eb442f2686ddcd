package translate

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
	"github.com/cellarledger/cellarledger/translate/match"
)

// Step 1: an operation explains the changes of the vessels that it names.
//
// An operation is matched at once if its own transaction bears it out, or as soon
// as legs with exactly its figures are there. Otherwise it waits out its window and
// takes the legs that fit best (fit.go).

// matchStated matches what a transaction's legs and operations complete. The other
// operations wait.
func (t *Translator) matchStated(legs []*leg, operations []*movement) {
	if len(operations) > 0 {
		own := make(map[*vessel]*leg, len(legs))
		for _, l := range legs {
			own[l.vessel] = l
		}
		operations = t.matchWithin(t.joinHalvesWithin(operations, own), own)
	}
	for _, m := range operations {
		t.await(m)
	}
	for _, m := range operations {
		t.matchExact(m)
	}
	for _, l := range legs {
		t.matchAwaited(l)
	}
	for _, m := range operations {
		if !m.Matched {
			t.schedule(deadline{due: m.Due, movement: m})
		}
	}
}

// tally is what a transaction's operations say of one vessel. Vessels that
// operations connect share a root, and stand or fall together.
type tally struct {
	root          *tally
	leg           *leg
	net, slack    ledger.Volume
	topped        bool // only by operations that top it
	moved, misfit bool
}

func (y *tally) find() *tally {
	for y.root != y {
		y.root, y = y.root.root, y.root.root
	}
	return y
}

// matchWithin matches the operations that the legs of their own transaction bear
// out, also where several share a leg or pass through a vessel. It returns the others.
func (t *Translator) matchWithin(operations []*movement, own map[*vessel]*leg) (waiting []*movement) {
	operations = slices.DeleteFunc(operations, func(m *movement) bool {
		return mapping.WorkOf(m.Kind).Flow == mapping.Remark && len(m.Sides) == 1 && t.annotate(m, own[m.Sides[0].vessel])
	})
	tallies := make(map[*vessel]*tally, len(own))
	for _, m := range operations {
		complete := t.prepare(m, func(s *side) *leg { return own[s.vessel] })
		var first *tally
		for i := range m.Sides {
			s := &m.Sides[i]
			y := tallies[s.vessel]
			if y == nil {
				y = &tally{leg: own[s.vessel], topped: true}
				y.root, tallies[s.vessel] = y, y
			}
			y.net, y.slack, y.topped = y.net+s.net(), y.slack+t.slack(m, s), y.topped && m.tops(s)
			if y.misfit = y.misfit || !complete; first == nil {
				first = y
			}
			y.find().root = first.find()
		}
	}
	for v, y := range tallies {
		root, change := y.find(), ledger.Volume(0)
		if y.leg != nil {
			root.moved, change = true, y.leg.Change
		}
		fits := (change-y.net).Abs() <= y.slack || y.leg == nil && y.topped || v.Work != nil
		root.misfit = root.misfit || y.misfit || !fits
	}
	var claimed []*leg
	for _, m := range operations {
		legs, borneOut := make([]*leg, len(m.Sides)), len(m.Sides) > 0
		for i := range m.Sides {
			s, y := &m.Sides[i], tallies[m.Sides[i].vessel]
			if s.Others, legs[i] = y.net-s.net(), y.leg; y.leg != nil {
				s.Leg = y.leg.N
			}
			root := y.find()
			if borneOut = root.moved && !root.misfit; borneOut && y.topped && (y.leg == nil || y.leg.Change == 0) {
				s.Replaced, s.Want = s.Want, 0
			}
		}
		if !borneOut {
			waiting = append(waiting, m)
			continue
		}
		t.claim(m, legs)
		for i, s := range m.Sides {
			if tallies[s.vessel].leg = s.leg; len(s.leg.claims) == 1 {
				claimed = append(claimed, m.Sides[i].leg)
			}
		}
	}
	for _, l := range claimed {
		t.close(l)
	}
	return waiting
}

// tops reports whether a side is the vessel that a topping goes into.
func (m *movement) tops(s *side) bool { return m.Kind == ledger.KindTop && s.Role == to && s.Undo == 0 }

// prepare settles from some legs what an operation left open: whether it was done
// in place, and how much it moved. It reports whether the operation is complete.
func (t *Translator) prepare(m *movement, legOf func(*side) *leg) bool {
	if m.Grouped && !t.chooseMembers(m, legOf) {
		return false
	}
	if m.Unsure {
		t.turnIfShown(m, legOf)
	}
	if m.isHalf() && mapping.WorkOf(m.Kind).InPlace {
		s := m.only()
		if l := legOf(s); l != nil && m.Volume > 0 && (l.rest()-s.Undo+m.Loss).Abs() <= t.tolerance().slack(m.Volume) {
			m.keepInPlace()
		}
	}
	if m.unsized() && !m.isHalf() {
		// A vessel that several operations share shows more than this one's part.
		var least ledger.Volume
		for i := range m.Sides {
			s := &m.Sides[i]
			l := legOf(s)
			if s.Role == "" || l == nil && m.tops(s) {
				continue
			}
			if l == nil {
				return false
			}
			shown := l.rest() - s.Undo
			if s.Role == from {
				shown = -shown - m.Loss
			}
			if shown <= 0 {
				return false
			}
			if least == 0 || shown < least {
				least = shown
			}
		}
		m.size(least)
	}
	return !m.isHalf() && !m.unsized() && mapping.WorkOf(m.Kind).Flow != mapping.Remark
}

// unmeteredSlack is how far its vessels may be apart when an operation gives no
// figure to hold them to. A racking can leave a good deal in the lees.
const unmeteredSlack = 0.25

// slack is how far a vessel's change may be from what a side of a movement says.
func (t *Translator) slack(m *movement, s *side) ledger.Volume {
	switch {
	case m.InPlace && m.Volume == 0 && m.Loss == 0:
		return book.Scale(s.vessel.Gauge().Abs(), unmeteredSlack)
	case !m.InPlace && !m.Metered && m.Kind != "":
		return book.Scale(m.Volume+m.Loss, unmeteredSlack)
	case m.InPlace:
		return t.tolerance().slack(m.Volume + m.Loss)
	}
	return t.tolerance().slack(max(s.Want.Abs(), s.Undo.Abs()))
}

// matchExact matches a waiting operation if each of its vessels has a leg of
// exactly its figure, which needs no waiting for something better.
func (t *Translator) matchExact(m *movement) bool {
	if m.done || m.Matched || m.Grouped || m.isHalf() || m.unsized() || mapping.WorkOf(m.Kind).Flow == mapping.Remark || len(m.Sides) == 0 {
		return false
	}
	legs := make([]*leg, len(m.Sides))
	for i := range m.Sides {
		s := &m.Sides[i]
		if s.Others != 0 && m.Doubtful {
			return false
		}
		for l := range t.openLegs(m, s) {
			if l.untouched() && l.Change != 0 && equal(l.Change, s.net()) {
				legs[i] = l
				break
			}
		}
		if legs[i] == nil && s.vessel.Work == nil {
			return false
		}
	}
	t.claim(m, legs)
	for _, s := range m.Sides {
		t.close(s.leg)
	}
	return true
}

// matchAwaited matches the first waiting operation that a new leg completes.
func (t *Translator) matchAwaited(l *leg) {
	e := l.vessel.wanted.Front()
	for n := 0; e != nil && n < horizon && l.untouched(); n, e = n+1, e.Next() {
		if s := e.Value.(*side); equal(s.net(), l.Change) && t.matchExact(s.movement) {
			return
		}
	}
}

// matchBestEffort matches an operation whose window is over, or gives it up.
func (t *Translator) matchBestEffort(m *movement) {
	if m.isHalf() {
		t.completeHalf(m)
	}
	t.withdraw(m)
	if mapping.WorkOf(m.Kind).Flow == mapping.Remark && len(m.Sides) == 1 {
		t.annotate(m, t.nearestLeg(m, &m.Sides[0]))
		t.retire(m)
		return
	}
	nearest := func(s *side) *leg { return t.nearestLeg(m, s) }
	grouped := m.Grouped
	if grouped && !t.chooseMembers(m, nearest) {
		m.topEvenly()
	}
	if m.isHalf() && t.annotateHalf(m) {
		t.retire(m)
		return
	}
	if t.prepare(m, nearest) {
		if legs, explains := t.bestLegs(m); explains {
			t.claim(m, legs)
			return
		}
	}
	m.Grouped = grouped // Its members were only a guess.
	t.giveUp(m)
}

// annotate makes a leg a reading with the remarks of an operation that logs one.
func (t *Translator) annotate(m *movement, l *leg) bool {
	if l == nil || len(m.Undoes) > 0 {
		return false
	}
	l.Said, l.Reading = m.Said.Or(l.Said), true
	row := m.Cites[0].row()
	row.Role = ledger.RoleRemark
	l.Rows = append(l.Rows, row)
	t.touchLeg(l)
	m.done = true
	return true
}

// giveUp drops an operation that the volumes did not follow.
func (t *Translator) giveUp(m *movement) {
	t.retire(m)
	if slices.ContainsFunc(m.Undoes, func(u undoing) bool { return u.Deleted }) {
		t.noteEmptied(m.Cites[0].Table, time.Time{})
	}
	if mapping.WorkOf(m.Kind).Flow == mapping.Remark || m.Old || m.Doubtful && !slices.ContainsFunc(m.Undoes, func(u undoing) bool { return !u.Deleted }) {
		return
	}
	// Rows that cancel in a log's sum, as a carry-forward and the rows that it replaces do, are no work.
	if t.plan.Summed() && !slices.ContainsFunc(m.Sides, func(s side) bool { return s.vessel.lastLeg() != nil }) {
		return
	}
	byHand := func(s *side, h echo) bool {
		otherWork := h.Dipped && mapping.WorkOf(h.Kind).Party != mapping.WorkOf(m.Kind).Party && h.Kind != ledger.KindReversal
		return t.sameLitres(s.Want+s.Replaced, h) && !otherWork
	}
	if t.echoOf(m, byHand) != nil || t.raiseIfDipped(m, 0) {
		return
	}
	row := m.Cites[0]
	f := Finding{Kind: MovedNothing, Time: m.At.Time, Table: row.Table, Key: row.Key, Operation: t.operationOf(m, 0)}
	switch {
	case len(m.Undoes) > 0:
		f.Seq = m.Undoes[0].Seq
		f.Message = fmt.Sprintf("Row %s of %s was voided or edited, but the volumes did not follow, so event %d stands.", row.Key, row.Table, f.Seq)
	case m.isHalf():
		f.Message = fmt.Sprintf("Row %s of %s logs a %s with only one vessel, and no other changed to match, so it booked nothing.", row.Key, row.Table, m.Kind)
	default:
		amount := ""
		if m.Metered {
			amount = " of " + litres(m.Volume)
		}
		advice := "book it here or correct the volumes in the app"
		if f.Operation == nil {
			advice = "correct the volumes in the app or, if they show it already, reject this"
		}
		f.Message = fmt.Sprintf("Row %s of %s logs a %s%s, but no stored volume moved with it, so it booked nothing. "+
			"If the work was done, %s.", row.Key, row.Table, m.Kind, amount, advice)
	}
	var v *vessel
	if len(m.Sides) > 0 {
		v = m.Sides[0].vessel
	}
	t.raise(f, v, row.Table, row.Key)
}

// raiseIfDipped raises a finding if an operation is dated before a dip that found
// its litres missing or extra. seq is the operation's event, if it was booked.
func (t *Translator) raiseIfDipped(m *movement, seq int64) bool {
	var at time.Time
	for _, s := range m.Sides {
		for _, d := range s.vessel.Dips {
			if !sameWay(d.Gap, s.net()) || 2*d.Gap.Abs() < s.net().Abs() || m.Said.Time == "" {
				continue
			}
			if at.IsZero() {
				at, _ = t.eventTime(m.Said.Time, m.At.Time)
			}
			if !at.Before(d.Time) {
				continue
			}
			row, outcome := m.Cites[0], "It moved no stored volume and booked nothing, but it may explain that adjust."
			if seq != 0 {
				outcome = fmt.Sprintf("It is booked as event %d, so the same litres may have been counted twice.", seq)
			}
			t.raise(Finding{
				Kind: AlreadyDipped, Time: m.At.Time, Table: row.Table, Key: row.Key, Seq: d.Seq, Operation: t.operationOf(m, seq),
				Message: fmt.Sprintf("Row %s of %s dates a %s of %s before the dip that adjusted %s by %s (event %d). %s",
					row.Key, row.Table, m.Kind, litres(s.net().Abs()), s.vessel.Name, litres(d.Gap), d.Seq, outcome),
			}, s.vessel, row.Table, row.Key)
			for _, side := range m.Sides { // This finding says the same, and has a draft.
				if side.vessel.Count.Time.Equal(d.Time) && side.vessel.Count.Seq == seq {
					t.forgetBackDated(side.vessel)
				}
			}
			return true
		}
	}
	return false
}

// gapReason is the reason of what is left where an operation's figure is booked
// and the vessel's is nearly the same.
const gapReason = "gap between meter and dip"

// apportion decides, as a leg closes, how much each of its claims books. A small
// difference goes into the movements that take the vessels' figure. Any other is
// left in the leg, to be read.
func (t *Translator) apportion(l *leg) {
	if len(l.claims) == 1 && t.leavesLees(l.claims[0]) {
		s := l.claims[0]
		s.Amount = s.Want + l.rest()
		t.touchMovement(s.movement)
		return
	}
	var slack, weighed ledger.Volume
	weights, last := make([]ledger.Volume, len(l.claims)), -1
	for i, s := range l.claims {
		m := s.movement
		s.Amount, slack = s.Want, slack+t.slack(m, s)
		if s.Role != "" && s.Replaced == 0 {
			if last = i; !m.Metered || !t.plan.Metered(m.Kind) {
				weights[i] = max(s.Want.Abs(), 1)
				weighed += weights[i]
			}
		}
		t.touchMovement(m)
	}
	switch rest := l.rest(); {
	case rest == 0 || last < 0 || rest.Abs() > slack:
	case equal(rest, 0):
		l.claims[last].Amount += rest
	case weighed > 0:
		for i, part := range share.Out(rest, weights) {
			l.claims[i].Amount += part
		}
	default:
		m := l.claims[last].movement
		l.Rest, l.Said = gapReason, mapping.Said{Time: m.Said.Time, Operator: m.Said.Operator}.Or(l.Said)
	}
}

// leavesLees reports whether a side's vessel differs from the operation's figure by the
// lees, which apps count in that figure or leave out of it as they please.
func (t *Translator) leavesLees(s *side) bool {
	m, rest := s.movement, s.leg.rest()
	work := mapping.WorkOf(m.Kind)
	if work.Flow != mapping.Between || !m.Metered || m.Back || s.Role == "" || s.Replaced != 0 || t.plan.Metered(m.Kind) {
		return false
	}
	drains := func(s side) bool { return s.Role == from && s.leg.Change != 0 && equal(s.leg.Before, -s.leg.Change) }
	switch {
	case s.leg.Change == 0 || rest.Abs() > book.Scale(m.Volume, match.LeesShare):
		return false
	case s.Role == from:
		return rest < 0 && drains(*s) || m.Loss > 0 && equal(rest, m.Loss)
	}
	return rest < 0 && (work.InPlace || slices.ContainsFunc(m.Sides[:min(len(m.Sides), horizon)], drains))
}
