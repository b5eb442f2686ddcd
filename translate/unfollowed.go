package translate

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// An operation that the volumes did not follow, or that a dip had found first, is for review.

// giveUp drops an operation that the volumes did not follow.
func (t *Translator) giveUp(m *movement) {
	t.retire(m)
	if slices.ContainsFunc(m.Undoes, func(u undoing) bool { return u.Deleted }) {
		t.noteEmptied(m.Cites[0].Table, time.Time{})
	}
	if mapping.IsRemark(m.Kind) || m.Old || m.Doubtful && !slices.ContainsFunc(m.Undoes, func(u undoing) bool { return !u.Deleted }) {
		return
	}
	// Rows that cancel in a log's sum, as a carry-forward and the rows that it replaces do, are no work.
	if t.plan.Summed() && !slices.ContainsFunc(m.Sides, func(s side) bool { return s.vessel.lastLeg() != nil }) {
		return
	}
	byHand := func(s *side, h expectedRepeat) bool {
		otherWork := h.Dipped && h.Kind.Party() != m.Kind.Party() && h.Kind != ledger.KindReversal
		return t.sameLitres(s.Want+s.Replaced, h) && !otherWork
	}
	if t.repeatOf(m, byHand) != nil || t.raiseIfDipped(m, 0) {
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
			amount = " of " + t.spell(m.Volume)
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
				outcome = fmt.Sprintf("It is booked as event %d, so the same %s may have been counted twice.", seq, t.plan.Mapping.Display.Name())
			}
			t.raise(Finding{
				Kind: AlreadyDipped, Time: m.At.Time, Table: row.Table, Key: row.Key, Seq: d.Seq, Operation: t.operationOf(m, seq),
				Message: fmt.Sprintf("Row %s of %s dates a %s of %s before the dip that adjusted %s by %s (event %d). %s",
					row.Key, row.Table, m.Kind, t.spell(s.net().Abs()), s.vessel.Name, t.spell(d.Gap), d.Seq, outcome),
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
