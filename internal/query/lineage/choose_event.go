package lineage

import (
	"errors"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// chooseEvent begins with all that an event drew or, backwards, with what it
// delivered. Its loss is no part of that, unless it did nothing else.
func (t *tracer) chooseEvent() error {
	chosen, err := t.movementInQuestion()
	if err != nil {
		return err
	}
	evaporated, rest := chosen.Evaporated()
	_, sinks := sidesOf(rest)
	if len(sinks) == 0 && len(evaporated) > 0 {
		t.picking = evaporating // It was done in place, and only its loss has moved.
	} else if len(sinks) == 0 {
		return mistake.Wrong("event %d (%s) moves no wine from one place to another: trace a vessel or lot instead", t.Seq, chosen.Kind)
	}
	lost := func(a ledger.Account) bool { return a == ledger.AccountLoss || a == ledger.AccountVariance }
	delivers := slices.ContainsFunc(sinks, func(s side) bool { return !lost(s.account) })
	t.pick = func(m *movement.Movement, l leg) parcel {
		if m.Seq != chosen.Seq || t.Backwards && delivers && lost(l.account) {
			return nil
		}
		return l.wine
	}
	t.due.add(momentOf(chosen))
	return nil
}

func (t *tracer) movementInQuestion() (*movement.Movement, error) {
	e, reversedBy, err := t.store.Event(t.Seq)
	switch {
	case errors.Is(err, projection.ErrNoEvent):
		return nil, mistake.Wrong("there is no event %d: the ledger ends at %d", t.Seq, t.store.Head().Seq)
	case err != nil:
		return nil, err
	case t.Seq > t.upTo:
		return nil, mistake.Wrong("event %d had not been recorded by then: ask about a later time", t.Seq)
	case t.asOf != nil && e.EventTime.After(*t.asOf):
		return nil, mistake.Wrong("event %d had not happened by then: ask about a later time", t.Seq)
	case e.Reverses != nil:
		return nil, mistake.Wrong("event %d only undoes event %d: trace the one that was booked instead, if any", t.Seq, *e.Reverses)
	case reversedBy != 0 && reversedBy <= t.upTo:
		return nil, mistake.Wrong("event %d was reversed by event %d: trace the one that was booked instead, if any", t.Seq, reversedBy)
	}
	return movement.Of(t.store, projection.Entry{Event: e, ReversedBy: reversedBy}, t.upTo)
}
