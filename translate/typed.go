package translate

import (
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
)

// What reaches the app after a count from a file must not count again: the count
// itself as someone types it in, and late entries of work that it had found.

var typedFact = []ledger.Fact{{Name: facts.Typed, Value: "the count, with the movements since"}}

// typesCount reports whether a leg brings the app to what was counted. Such legs
// come in a rush, and those that happen to cancel are no movement.
func (t *Translator) typesCount(l *leg) bool {
	v := l.vessel
	if !v.Counted || l.Change == 0 {
		return false
	}
	return t.repeats(l, l.Before, l.Change, v.Book()) || t.typesLots(l)
}

// repeats reports whether a change takes a figure to the book's, but for rounding.
func (t *Translator) repeats(l *leg, before, change, booked ledger.Volume) bool {
	typed := share.Scale(before+change, t.factor(l))
	rounding := max(l.vessel.Allowance(l.Celsius, typed), ledger.Litre)
	return (typed - booked).Abs() <= max(share.Hair, min(rounding, change.Abs()/4))
}

// typesLots is typesCount for each lot that a leg changes, since apps save a blend row by row.
func (t *Translator) typesLots(l *leg) bool {
	return l.vessel.Counted && len(l.Held) > 1 && !slices.ContainsFunc(l.Lots, func(p book.Portion) bool {
		h := l.vessel.Holding(p.Lot)
		return !t.repeats(l, h.Gauge, p.Volume, h.Book)
	})
}

// readLots books a leg that types in a part of a count, and reports whether it was one.
func (t *Translator) readLots(l *leg) bool {
	v := l.vessel
	if !t.typesLots(l) || t.repeats(l, v.Gauge(), book.Sum(l.Lots), v.Book()) {
		return false
	}
	e, factor := t.event(ledger.KindObserve, l.At, l.Said), t.factor(l)
	e.Reading, e.Evidence.Facts = &ledger.Reading{VesselID: v.ID, Vessel: v.Name, Instrument: ledger.Dip, Tolerance: ledger.Litre}, typedFact
	v.Regauge(l.Lots)
	v.Tolerated -= share.Scale(book.Sum(l.Lots), factor)
	for _, p := range l.Lots {
		e.Reading.Measured, e.Reading.Book = e.Reading.Measured+v.Holding(p.Lot).Gauge, e.Reading.Book+v.Holding(p.Lot).Book
	}
	e.Reading.Volume = share.Scale(e.Reading.Measured, factor)
	l.cite(e)
	t.emit(e)
	return true
}

// settleCount is called when a reading has brought the app and the book together.
func (t *Translator) settleCount(l *leg) {
	v := l.vessel
	t.clearDifference(v)
	if v.Counted && v.hasStrayLot() {
		t.postRelabel(l, nil, ruleAppsLots)
	}
	v.Counted = false
}

// raiseIfCounted raises a finding while the app's events change what a vessel held when it was counted.
func (t *Translator) raiseIfCounted(e *ledger.Event, seq int64) {
	if t.snapshot != nil {
		return
	}
	for _, p := range e.Postings {
		v := t.vesselByID(p.VesselID)
		// A time that was moved up to the opening balances was before them.
		if v == nil || e.EventTime.After(v.Count.Time) || e.EventTime.Equal(v.Count.Time) && e.Evidence.StatedTime == "" {
			continue
		}
		v.Count.Gap, v.Count.Seq = v.Count.Gap+p.Volume, seq
		if v.Count.Gap == 0 {
			t.forgetBackDated(v)
			continue
		}
		t.raise(Finding{Kind: BeforeCount, Time: e.Evidence.CommitTime, Seq: seq, Message: fmt.Sprintf(
			"Event %d is dated before the count of %s, and was entered after it, so the book is off that count by %s. Load the count again, with --at %s.",
			seq, v.Name, t.spell(v.Count.Gap), v.Count.Time.In(t.plan.Zone).Format("2006-01-02T15:04:05.999999"))}, v, v.ID)
	}
}

func (t *Translator) forgetBackDated(v *vessel) {
	if v.Count.Seq != 0 {
		t.ledger.Clear(findingID(BeforeCount, v.ID))
	}
	v.Count.Gap, v.Count.Seq = 0, 0
}
