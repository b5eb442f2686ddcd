package proposal

import (
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
)

// giveReason replaces an adjust, wholly or in part, with one that has a reason,
// or with an event that is booked already.
func (p *planner) giveReason() error {
	d := p.draft
	if len(d.Explains) != 1 {
		return refuse("a reason explains one adjust: give that one's seq")
	}
	if err := p.explained(); err != nil {
		return err
	}
	v := p.vessels[0]
	if d.Covers != 0 {
		covered, err := standing(p.store, d.Covers)
		if err != nil {
			return err
		}
		if p.hold(v, v.postings(*covered)); len(p.reversals) == 0 {
			return refuse("event %d does not change %s", d.Covers, v.Name)
		}
		return nil
	}

	gap, reason := sum(v.found()), strings.TrimSpace(d.Reason)
	switch {
	case reason == "" || strings.EqualFold(reason, ledger.ReasonUnknown):
		return refuse("say what the reason is, such as evaporation")
	case d.Volume <= 0 || d.Volume > gap.Abs():
		return refuse("event %d is a gap of %s: explain more than nothing, and no more than that", d.Explains[0], litres(gap.Abs()))
	}
	part := shared(d.Volume*(gap/gap.Abs()), v.found())
	e := successor(v.anchor.adjust)
	e.Basis, e.Reason, e.Evidence.Rule, e.Postings = ledger.Stated, reason, "", balanced(part, ledger.AccountVariance)
	p.booked = append(p.booked, e)
	p.hold(v, part)
	return nil
}
