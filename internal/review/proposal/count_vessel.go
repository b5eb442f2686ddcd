package proposal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/ledger"
)

// recount books one vessel of a count. Whatever it changes holds only up to the
// vessel's next dip or emptying, which knows better.
type recount struct {
	*counter
	v       *countedVessel
	counted *Counted // nil if the vessel is withdrawn
	line    CountLine
	// undone are the standing events that it takes back, and booked those that it adds.
	undone, booked []ledger.Event
	// factor is what a measured litre is at 20 °C, and assumed is the share of the book that has
	// never been corrected to 20 °C.
	factor, assumed, tolerance float64
	correction                 ledger.Correction
}

func (c *counter) book(v *countedVessel, counted *Counted) {
	r := &recount{counter: c, v: v, counted: counted}
	found, opening := c.lotsOf(&v.vessel, counted), v.opening()
	if c.Purpose == StockTake && opening != nil && opening.EventTime.After(c.At) {
		c.Problems = append(c.Problems, Problem{counted.Parts[0].Line, fmt.Sprintf(
			"the count is dated before the opening balance of %s: check --at, or load it with `cellar opening`", v.Name)})
		return
	}
	r.line = CountLine{VesselID: v.ID, Vessel: v.Name, Measured: sum(found), Celsius: counted.Celsius, Book: sum(r.held())}
	if opening != nil && opening.EventTime.After(c.At) {
		r.line.Book += changeOf(opening, v.ID)
	}
	r.line.Overfull = v.Capacity != nil && r.line.Measured > *v.Capacity+*v.Capacity/overfull
	r.undo(func(e *ledger.Event) bool {
		return slices.Contains(v.recounted, e.Seq) || c.Purpose == Opening && e == opening
	})
	r.convert(found)
	switch {
	case v.mark == markOf(counted, c.At) && r.stillHolds():
		r.undone, r.line.Verdict = nil, Unchanged
	case c.Purpose != Opening || !r.reopen(found):
		r.undone = slices.DeleteFunc(r.undone, func(e ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance || e.Kind == ledger.KindRelabel })
		r.read(found)
	}
	r.finish()
}

// stillHolds reports whether the book has, for the moment of the count, what that left
// it with. Work that was entered or voided since, and dated before, undoes that.
func (r *recount) stillHolds() bool {
	var last *ledger.Event
	for _, e := range r.v.history {
		if slices.Contains(r.v.recounted, e.Seq) && (e.Reading != nil || e.Kind == ledger.KindOpeningBalance) && (last == nil || e.Seq > last.Seq) {
			last = e
		}
	}
	switch {
	case last == nil:
		return false
	case last.Reading == nil:
		return r.line.Book == changeOf(last, r.v.ID)
	}
	return (r.line.Book - last.Reading.Volume).Abs() <= max(share.Hair, last.Reading.Tolerance)
}

// withdraw gives a vessel back the opening balance that the source gave it, if any.
func (c *counter) withdraw(v *countedVessel) {
	r := &recount{counter: c, v: v, line: CountLine{VesselID: v.ID, Vessel: v.Name, Verdict: Dropped}}
	r.line.Book = sum(r.held())
	for _, e := range v.history {
		if slices.Contains(v.recounted, e.Seq) && len(e.Postings) > 0 {
			r.undone = append(r.undone, *e)
		}
	}
	if len(r.undone) == 0 {
		return
	}
	if was := v.snapshot; was != nil && slices.ContainsFunc(r.undone, func(e ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance }) {
		r.booked = []ledger.Event{{
			Kind: was.Kind, Basis: was.Basis, Reason: "the app's volume, as " + c.File + " leaves this vessel out", EventTime: was.EventTime, Postings: was.Postings,
			Evidence: ledger.Evidence{Correction: was.Evidence.Correction, Temperature: was.Evidence.Temperature, Rows: was.Evidence.Rows, Facts: r.facts("")},
		}}
	}
	r.line.Volume = sum(r.held()) + sum(v.postings(pointers(r.booked)...))
	r.finish()
	if r.line.After == 0 && !c.translator.Scale(v.ID, nil, nil).InSource {
		gone := v.Subject
		gone.Removed = true
		c.redescribe(&v.Subject, gone)
	}
}

func (v *vessel) opening() *ledger.Event {
	if at := slices.IndexFunc(v.history, func(e *ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance }); at >= 0 {
		return v.history[at]
	}
	return nil
}

// undo chooses the events to take back. One that a dip before the count has made good stays.
func (r *recount) undo(chosen func(*ledger.Event) bool) {
	for _, e := range r.v.history {
		if chosen(e) && len(e.Postings) > 0 {
			if a := r.anchorOf(e); a == nil || a.time.After(r.At) {
				r.undone = append(r.undone, *e)
			}
		}
	}
}

// anchorOf returns the anchor that outranks an event of a count, or nil.
func (r *recount) anchorOf(e *ledger.Event) *knownVolume {
	after := int64(math.MaxInt64) // What has the count's very time came before it,
	if opening := r.v.opening(); opening != nil && e.EventTime.Equal(opening.EventTime) && !e.EventTime.Equal(r.At) {
		after = 0 // but nothing comes before an opening balance.
	}
	r.v.anchor = nil
	r.v.findAnchor(e.EventTime, after)
	return r.v.anchor
}

// before returns the events that the count has in it.
func (r *recount) before() []*ledger.Event {
	return slices.DeleteFunc(slices.Clone(r.v.history), func(e *ledger.Event) bool {
		return e.EventTime.After(r.At) || slices.ContainsFunc(r.undone, func(u ledger.Event) bool { return u.Seq == e.Seq })
	})
}

// held is the book at the moment of the count.
func (r *recount) held() []ledger.Posting { return r.v.postings(r.before()...) }

// convert brings the count to 20 °C. Where the book was still assumed then, and has
// been dipped or restated since, the count is taken as it is: like against like.
func (r *recount) convert(found []ledger.Posting) {
	celsius := r.counted.Celsius
	scale := r.translator.Scale(r.v.ID, celsius, cmp.Or(r.alcohol(found), r.alcohol(r.v.postings(r.v.history...))))
	r.factor, r.assumed, r.tolerance, r.correction = scale.Factor, 1-scale.Corrected, scale.Tolerance, ledger.Corrected
	if slices.ContainsFunc(r.undone, func(e ledger.Event) bool { return e.Kind == ledger.KindRestate }) {
		r.assumed = 1
	}
	restated := slices.ContainsFunc(r.v.history, func(e *ledger.Event) bool {
		return e.Kind == ledger.KindRestate && e.EventTime.After(r.At) && !slices.Contains(r.v.recounted, e.Seq)
	})
	switch dipped := r.anchorOf(&ledger.Event{EventTime: r.At}) != nil; {
	case restated, r.assumed == 1 && (dipped || celsius == nil), celsius == nil && r.Purpose == Opening && !r.sourced:
		r.factor, r.correction = 1, ledger.Assumed
	case celsius == nil && r.assumed > 0:
		r.correction = ledger.Assumed
	}
	r.line.Volume = share.Scale(r.line.Measured, r.factor)
}

// divide shares the count among lots: the file's where the book can keep those, and else the ones that it has.
func (r *recount) divide(found, held []ledger.Posting) []ledger.Posting {
	held = positive(held)
	named := slices.ContainsFunc(found, func(p ledger.Posting) bool { return p.LotID != "" })
	if len(held) == 0 || named && (!r.sourced || len(otherLots(found, held)) == 0) {
		held = found
	}
	return shared(r.line.Volume, held)
}

// otherLots returns the lots that are not among some others.
func otherLots(lots, others []ledger.Posting) []ledger.Posting {
	return slices.DeleteFunc(slices.Clone(lots), func(p ledger.Posting) bool {
		return slices.ContainsFunc(others, func(q ledger.Posting) bool { return q.LotID == p.LotID })
	})
}

// reopen books the opening balance that leads to the count, given the movements
// before it. It cannot if the vessel has since been dipped, emptied or filled.
func (r *recount) reopen(found []ledger.Posting) bool {
	v, old, moved, at := r.v, r.v.opening(), r.held(), r.At
	worked := slices.ContainsFunc(r.before(), func(e *ledger.Event) bool { return len(e.Postings) > 0 })
	if old != nil && !slices.ContainsFunc(r.undone, func(e ledger.Event) bool { return e.Seq == old.Seq }) ||
		worked && (old == nil || changeOf(old, v.ID) == 0) {
		return false
	}
	inApp := moved
	if worked {
		at = old.EventTime
	}
	if v.snapshot != nil {
		inApp = add(slices.Clone(moved), v.postings(v.snapshot)...)
		if v.snapshot.EventTime.Before(at) {
			at = v.snapshot.EventTime
		}
	}
	lots := add(r.divide(found, inApp), negated(moved)...)
	if len(positive(lots)) < len(lots) {
		return false
	}
	// The file's lots are what the wine is made of, and the app's what it goes by.
	opened := lots
	if len(otherLots(found, lots)) > 0 && found[0].LotID != "" && len(positive(moved)) == 0 {
		opened = shared(sum(lots), found)
	}
	opening := r.event(ledger.KindOpeningBalance, at)
	opening.Postings = slices.Clone(opened)
	if len(opened) == 0 {
		opening.Postings = []ledger.Posting{v.posting("", "", 0)}
	}
	opening.Postings = append(opening.Postings, ledger.Posting{Account: ledger.AccountOpening, Volume: -sum(opened)})
	r.booked, r.line.Verdict = append(r.booked, opening), Opened
	if renamed := add(negated(opened), lots...); len(renamed) > 0 {
		r.booked = append(r.booked, r.inferred(ledger.KindRelabel, at, ruleAppsLots, renamed))
	}
	if old != nil {
		r.line.Verdict = Reopened
	}
	if r.sourced || !at.Equal(r.At) {
		r.observe(r.line.Volume, 0)
	}
	return true
}

const ruleAppsLots = "the app has the counted wine under other lots"

// read books the count as a dip.
func (r *recount) read(found []ledger.Posting) {
	held := r.held()
	if r.correction == ledger.Corrected && r.counted.Celsius != nil && len(positive(held)) > 0 {
		assumed := share.Scale(sum(held), r.assumed)
		if gain := shared(share.Scale(assumed, r.factor)-assumed, positive(held)); len(gain) > 0 {
			r.booked = append(r.booked, r.inferred(ledger.KindRestate, r.At, "first temperature", balanced(slices.Clone(gain), ledger.AccountThermal)))
			held = add(held, gain...)
		}
	}
	tolerance := share.Scale(r.line.Volume, r.tolerance)
	r.observe(sum(held), tolerance)
	r.line.Book, r.line.Verdict = sum(held), Agrees
	if (r.line.Volume - sum(held)).Abs() <= max(tolerance, min(share.Hair, r.line.Volume)) {
		return
	}
	adjust := r.event(ledger.KindAdjust, r.At)
	if vocabulary.OnlyNamesAnAdjust(adjust.Reason) {
		adjust.Evidence.Facts = append(adjust.Evidence.Facts, ledger.Fact{Name: facts.Note, Value: adjust.Reason})
		adjust.Reason = ""
	}
	if adjust.Reason == "" {
		adjust.Basis, adjust.Reason = ledger.Unexplained, ledger.ReasonUnknown
	}
	adjust.Postings = balanced(add(r.divide(found, held), negated(held)...), ledger.AccountVariance)
	r.booked, r.line.Verdict = append(r.booked, adjust), Adjusted
}

func (r *recount) observe(book, tolerance ledger.Volume) {
	e := r.event(ledger.KindObserve, r.At)
	e.Reading = &ledger.Reading{
		VesselID: r.v.ID, Vessel: r.v.Name, Instrument: ledger.Dip, Measured: r.line.Measured, Volume: r.line.Volume, Book: book, Tolerance: tolerance,
	}
	r.booked = append(r.booked, e)
}

func (r *recount) event(kind ledger.Kind, at time.Time) ledger.Event {
	e := ledger.Event{
		Kind: kind, Basis: ledger.Stated, Reason: r.counted.Note, Operator: cmp.Or(r.counted.Operator, r.By), EventTime: at,
		Evidence: ledger.Evidence{Correction: r.correction, Facts: r.facts(markOf(r.counted, r.At))},
	}
	if r.correction == ledger.Corrected {
		e.Evidence.Temperature = r.counted.Celsius
	}
	for _, p := range r.counted.Parts {
		e.Evidence.Rows = append(e.Evidence.Rows, ledger.Row{
			Role: ledger.RoleVolume, Table: r.File, Key: strconv.Itoa(p.Line), VesselID: r.v.ID, After: p.Figure, Unit: p.Unit, Temperature: r.counted.Celsius,
		})
	}
	return e
}

func (r *recount) inferred(kind ledger.Kind, at time.Time, rule string, postings []ledger.Posting) ledger.Event {
	e := r.event(kind, at)
	e.Basis, e.Reason, e.Evidence.Rule, e.Postings = ledger.Inferred, "", rule, postings
	return e
}
