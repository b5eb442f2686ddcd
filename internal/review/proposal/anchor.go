package proposal

import (
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
)

// knownVolume is a dip or an emptying. From then on the vessel's volume is known, so a correction
// of anything before it changes only how much was unexplained.
type knownVolume struct {
	time time.Time
	seq  int64
	// adjust is the one to replace, or nil if nothing was unexplained then.
	adjust *ledger.Event
	// emptied is the seq of the event that emptied the vessel, if that is what is known.
	emptied string
	// named says that the draft names it, and was not just dated before it.
	named bool
	// moved says that adjust is the vessel's part in a movement that is superseded.
	moved bool
	// reason is the adjust that had explained a part of this dip's gap, and is being reversed.
	reason *ledger.Event
}

// findAnchor looks for the vessel's first dip or emptying after a time. Of events
// at that very time, those after a seq count.
func (v *vessel) findAnchor(t time.Time, seq int64) {
	var held ledger.Volume
	for i := 0; i < len(v.history) && v.anchor == nil; i++ {
		e := v.history[i]
		change := changeOf(e, v.ID)
		held += change
		switch {
		case e.EventTime.Before(t) || e.EventTime.Equal(t) && e.Seq <= seq, slices.Contains(v.recounted, e.Seq):
		case isDip(e) && facts.Of(e, facts.Typed) == "":
			v.anchor = &knownVolume{time: e.EventTime, seq: e.Seq}
			if at := slices.IndexFunc(v.history[i:], func(later *ledger.Event) bool {
				return isUnexplained(later) && later.EventTime.Equal(e.EventTime) && !slices.Contains(v.recounted, later.Seq)
			}); at >= 0 {
				v.anchor.adjust = v.history[i+at]
			}
		case held == 0 && isUnexplained(e) && e.EventTime.After(t): // An earlier correction was held at this emptying.
			v.anchor = &knownVolume{time: e.EventTime, seq: e.Seq, adjust: e, emptied: facts.Of(e, facts.Emptied)}
		case held == 0 && change < 0 && e.EventTime.After(t):
			v.anchor = &knownVolume{time: e.EventTime, seq: e.Seq, emptied: strconv.FormatInt(e.Seq, 10)}
		}
	}
}

// anchorAtReason holds a vessel to the dip whose gap an adjust gives a reason for. The dip stands though the reason was wrong.
func (v *vessel) anchorAtReason(e *ledger.Event) {
	if v.anchor != nil || e.Kind != ledger.KindAdjust || isUnexplained(e) {
		return
	}
	held := &knownVolume{time: e.EventTime, seq: e.Seq, reason: e}
	dipped := facts.Of(e, facts.Replaces) != ""
	for _, other := range v.history {
		if other.EventTime.Equal(e.EventTime) {
			dipped = dipped || isDip(other)
			if isUnexplained(other) && other.Evidence.Origin == ledger.OriginPerson {
				held.adjust = other
			}
		}
	}
	if dipped {
		v.anchor = held
	}
}

func isDip(e *ledger.Event) bool { return e.Reading != nil && e.Reading.Instrument == ledger.Dip }

func isUnexplained(e *ledger.Event) bool {
	return e.Kind == ledger.KindAdjust && e.Basis == ledger.Unexplained
}

// found returns, by lot, the gap at the vessel's anchor.
func (v *vessel) found() []ledger.Posting {
	if v.anchor == nil || v.anchor.adjust == nil {
		return nil
	}
	return v.postings(v.anchor.adjust)
}

// hold keeps a vessel's lots from its anchor on as they are, in spite of some
// earlier postings. The gap at the anchor is booked anew, less those.
func (p *planner) hold(v *vessel, posted []ledger.Posting) {
	if v.anchor == nil || len(posted) == 0 {
		return
	}
	rest := add(v.found(), negated(posted)...)
	if v.anchor.moved {
		p.left = append(p.left, rest...)
		return
	}
	var emptied []ledger.Fact
	if v.anchor.emptied != "" {
		emptied = []ledger.Fact{{Name: facts.Emptied, Value: v.anchor.emptied}}
	}
	gap := ledger.Event{Kind: ledger.KindAdjust, Basis: ledger.Unexplained, Reason: ledger.ReasonUnknown, EventTime: v.anchor.time}
	if old := v.anchor.adjust; old != nil {
		p.undo(old)
		p.reversals[len(p.reversals)-1].Evidence.Facts = emptied
		gap, v.effect.Replaces = successor(old), old.Seq
	} else if reason := v.anchor.reason; reason != nil {
		gap = successor(reason)
		gap.Basis, gap.Reason, gap.Evidence.Rule = ledger.Unexplained, ledger.ReasonUnknown, ""
	}
	gap.Evidence.Facts = append(gap.Evidence.Facts, emptied...)
	p.leave(v, gap, rest)
}

// leave books what stays unexplained in a vessel. v is nil for one that the plan does not show.
func (p *planner) leave(v *vessel, gap ledger.Event, lots []ledger.Posting) {
	if len(lots) == 0 {
		return
	}
	if sum(lots) == 0 {
		gap.Kind, gap.Basis, gap.Reason, gap.Evidence.Rule = ledger.KindRelabel, ledger.Inferred, "", "the dip found the wine under another lot"
	}
	if v != nil && gap.Basis == ledger.Unexplained {
		v.effect.Unexplained = sum(lots)
	}
	gap.Postings = balanced(lots, ledger.AccountVariance)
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
	return ledger.Fact{Name: facts.Replaces, Value: strconv.FormatInt(old.Seq, 10)}
}

func (p *planner) undo(e *ledger.Event) {
	reversal := e.Reversal()
	reversal.Reason, reversal.Operator = p.draft.Reason, p.draft.Operator
	if p.draft.Kind != ledger.KindReversal {
		reversal.Reason = "explained: " + p.draft.Reason
	}
	p.reversals = append(p.reversals, reversal)
}
