package proposal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
)

// giveReason replaces an adjust, wholly or in part, with one that has a reason.
func (p *planner) giveReason() error {
	d := p.draft
	if len(d.Explains) != 1 {
		return refuse("a reason explains one adjust: give that one's seq")
	}
	if err := p.explained(); err != nil {
		return err
	}
	v := p.vessels[0]
	gap, reason := sum(v.found()), strings.TrimSpace(d.Reason)
	switch {
	case reason == "" || strings.EqualFold(reason, ledger.ReasonUnknown):
		return refuse("say what the reason is, such as evaporation")
	case d.Volume <= 0 || d.Volume > gap.Abs():
		return refuse("adjust %d leaves a gap of %s, and this is about %s: explain more than nothing, and no more than that",
			d.Explains[0], p.unit.Brief(gap.Abs()), p.unit.Brief(d.Volume))
	}
	part := shared(d.Volume*(gap/gap.Abs()), v.found())
	e := successor(v.anchor.adjust)
	e.Basis, e.Reason, e.Evidence.Rule, e.Postings = ledger.Stated, reason, "", balanced(part, ledger.AccountVariance)
	p.booked = append(p.booked, e)
	p.hold(v, part)
	return nil
}

// cover takes a late event's litres out of the dips that had found them first.
func (p *planner) cover() error {
	late, err := p.book.standing(p.draft.Covers)
	if err == nil {
		err = p.explained()
	}
	if err == nil {
		err = p.load(*late)
	}
	if err != nil {
		return err
	}
	for _, v := range p.vessels {
		v.findAnchor(late.EventTime, late.Seq)
		if v.anchor == nil || v.anchor.seq > late.Seq {
			continue
		}
		posted, dipped := v.postings(late), v.anchor.time
		p.hold(v, posted)
		// A dip after the event was entered has made up for its counting twice.
		v.anchor = nil
		if at := slices.IndexFunc(v.history, func(e *ledger.Event) bool {
			return e.Seq > late.Seq && !e.EventTime.Before(dipped) && e.Evidence.Origin != ledger.OriginPerson
		}); at >= 0 {
			v.findAnchor(v.history[at].EventTime, late.Seq)
		}
		p.hold(v, negated(posted))
	}
	if len(p.reversals)+len(p.gaps) == 0 {
		return refuse("no dip had found the %s of event %d", p.unit.Name(), late.Seq)
	}
	for _, events := range [][]ledger.Event{p.reversals, p.gaps} {
		for i := range events {
			events[i].Evidence.Facts = append(events[i].Evidence.Facts, ledger.Fact{Name: facts.Covers, Value: strconv.FormatInt(late.Seq, 10)})
		}
	}
	return nil
}
