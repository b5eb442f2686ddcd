package proposal

import (
	"errors"
	"strings"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

func (p *planner) reverse() error {
	e, err := p.book.standing(p.draft.Reverses)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(p.draft.Reason) == "":
		return refuse("a reversal needs a reason")
	case e.Kind == ledger.KindReversal:
		return refuse("event %d is itself a reversal: propose what it undid again instead", e.Seq)
	case e.Kind == ledger.KindOpeningBalance:
		return refuse("event %d is an opening balance: until sign-off, a corrected opening file replaces it; afterwards, count the vessel", e.Seq)
	case len(e.Postings) == 0:
		return refuse("event %d (%s) moved nothing, so there is nothing to undo", e.Seq, e.Kind)
	}
	parts, err := p.partsOf(e)
	if err == nil {
		err = p.explained()
	}
	if err == nil {
		err = p.load(parts...)
	}
	if err != nil {
		return err
	}
	for i := range parts {
		p.undo(&parts[i])
	}
	// A movement that explained a dip has that dip's time, and came before it all the same.
	after := parts[len(parts)-1].Seq
	if e.Evidence.Origin == ledger.OriginPerson && e.Kind != ledger.KindAdjust {
		after = 0
	}
	for _, v := range p.vessels {
		if v.replaceable() == e.Seq {
			return refuse("event %d cannot explain itself", e.Seq)
		}
		v.anchorAtReason(e)
		v.findAnchor(e.EventTime, after)
		p.hold(v, negated(v.postings(pointers(parts)...)))
	}
	return nil
}

// partsOf returns the standing events of a movement that may have been split.
func (p *planner) partsOf(e *ledger.Event) (parts []ledger.Event, err error) {
	if e.Group == "" {
		return []ledger.Event{*e}, nil
	}
	// Parts lie together, but for their reversals if they were booked again.
	first := e.Seq
	for ; first > 1; first-- {
		if before, _, err := p.book.Event(first - 1); err != nil {
			return nil, err
		} else if before.Group != e.Group && before.Reverses == nil {
			break
		}
	}
	for seq := first; ; seq++ {
		part, reversedBy, err := p.book.Event(seq)
		switch {
		case errors.Is(err, projection.ErrNoEvent):
			return parts, nil
		case err != nil || part.Group != e.Group && part.Reverses == nil:
			return parts, err
		case part.Reverses == nil && reversedBy == 0:
			parts = append(parts, part)
		}
	}
}
