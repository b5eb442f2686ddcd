package proposal

import (
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/facts"
	"github.com/cellarledger/cellarledger/ledger"
)

// anchor is a moment at which a vessel's volume is known, whatever came before.
type anchor struct {
	time time.Time
	seq  int64
	// adjust is the one to replace, or nil if nothing was unexplained then.
	adjust *ledger.Event
	// emptied is the seq of the event that emptied the vessel, if that is what is known.
	emptied string
}

// replacesFact names, in an event's evidence, an adjust whose place it takes.
const replacesFact = "replaces"

// findAnchor looks for the vessel's first dip or emptying after a time. Of events
// at that very time, those after a seq count.
func (v *vessel) findAnchor(t time.Time, seq int64) {
	var held ledger.Volume
	for i := 0; i < len(v.history) && v.anchor == nil; i++ {
		e := &v.history[i]
		change := sum(v.postings(*e))
		held += change
		switch {
		case e.EventTime.Before(t) || e.EventTime.Equal(t) && e.Seq <= seq, slices.Contains(v.recounted, e.Seq):
		case e.Reading != nil && e.Reading.Instrument == ledger.Dip && facts.Of(e, facts.Typed) == "":
			v.anchor = &anchor{time: e.EventTime, seq: e.Seq}
			if at := slices.IndexFunc(v.history[i:], func(later ledger.Event) bool {
				return isUnexplained(&later) && later.EventTime.Equal(e.EventTime) && !slices.Contains(v.recounted, later.Seq)
			}); at >= 0 {
				v.anchor.adjust = &v.history[i+at]
			}
		case held == 0 && isUnexplained(e) && e.EventTime.After(t): // An earlier correction was held at this emptying.
			v.anchor = &anchor{time: e.EventTime, seq: e.Seq, adjust: e, emptied: facts.Of(e, facts.Emptied)}
		case held == 0 && change < 0 && e.EventTime.After(t):
			v.anchor = &anchor{time: e.EventTime, seq: e.Seq, emptied: strconv.FormatInt(e.Seq, 10)}
		}
	}
}

func isUnexplained(e *ledger.Event) bool {
	return e.Kind == ledger.KindAdjust && e.Basis == ledger.Unexplained
}

// found returns, by lot, the gap at the vessel's anchor.
func (v *vessel) found() []ledger.Posting {
	if v.anchor == nil || v.anchor.adjust == nil {
		return nil
	}
	return v.postings(*v.anchor.adjust)
}

// hold keeps a vessel's lots from its anchor on as they are, in spite of some
// earlier postings. The gap at the anchor is booked anew, less those.
func (p *planner) hold(v *vessel, posted []ledger.Posting) {
	if v.anchor == nil || len(posted) == 0 {
		return
	}
	emptied := ledger.Fact{Name: facts.Emptied, Value: v.anchor.emptied}
	gap := ledger.Event{Kind: ledger.KindAdjust, Basis: ledger.Unexplained, Reason: ledger.ReasonUnknown, EventTime: v.anchor.time}
	if old := v.anchor.adjust; old != nil {
		if p.undo(old); v.anchor.emptied != "" {
			p.reversals[len(p.reversals)-1].Evidence.Facts = []ledger.Fact{emptied}
		}
		gap, v.effect.Replaces = successor(old), old.Seq
	}
	if gap.Postings = add(v.found(), negated(posted)...); len(gap.Postings) == 0 {
		return
	}
	if sum(gap.Postings) == 0 {
		gap.Kind, gap.Basis, gap.Reason, gap.Evidence.Rule = ledger.KindRelabel, ledger.Inferred, "", "the dip found the wine under another lot"
	}
	if gap.Basis == ledger.Unexplained {
		v.effect.Unexplained = sum(gap.Postings)
	}
	if v.anchor.emptied != "" {
		gap.Evidence.Facts = append(gap.Evidence.Facts, emptied)
	}
	gap.Postings = balanced(gap.Postings, ledger.AccountVariance)
	p.gaps = append(p.gaps, gap)
}

// successor begins an adjust in place of another, with the evidence of its dip.
func successor(old *ledger.Event) ledger.Event {
	return ledger.Event{
		Kind: old.Kind, Basis: old.Basis, Reason: old.Reason, Operator: old.Operator, EventTime: old.EventTime,
		Evidence: ledger.Evidence{
			Rule: old.Evidence.Rule, Correction: old.Evidence.Correction, Temperature: old.Evidence.Temperature,
			Rows: old.Evidence.Rows, RowsOmitted: old.Evidence.RowsOmitted, Facts: []ledger.Fact{replacing(old)},
		},
	}
}

func replacing(old *ledger.Event) ledger.Fact {
	return ledger.Fact{Name: replacesFact, Value: strconv.FormatInt(old.Seq, 10)}
}

func (p *planner) undo(e *ledger.Event) {
	reversal := e.Reversal()
	reversal.Reason, reversal.Operator = p.draft.Reason, p.draft.Operator
	if p.draft.Kind != ledger.KindReversal {
		reversal.Reason = "explained: " + p.draft.Reason
	}
	p.reversals = append(p.reversals, reversal)
}
