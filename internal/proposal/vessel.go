package proposal

import (
	"errors"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// vessel is one that a plan touches.
type vessel struct {
	ledger.Subject
	// history has the events that stand, in the order of their times.
	history []ledger.Event
	// recounted are the seqs of the count that a new one replaces. They are no anchors.
	recounted []int64
	anchor    *anchor
	effect    Effect
}

func (p *planner) vessel(id string) (*vessel, error) {
	if at := slices.IndexFunc(p.vessels, func(v *vessel) bool { return v.ID == id }); at >= 0 {
		return p.vessels[at], nil
	}
	v, err := loadVessel(p.store, id)
	if err == nil {
		p.vessels = append(p.vessels, v)
	}
	return v, err
}

// load adds the vessels of some events to the plan.
func (p *planner) load(events ...ledger.Event) error {
	for i := range events {
		for _, posting := range events[i].Postings {
			if posting.VesselID != "" {
				if _, err := p.vessel(posting.VesselID); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func loadVessel(store *projection.Store, id string) (*vessel, error) {
	subject, err := store.Subject(ledger.SubjectVessel, id)
	if errors.Is(err, projection.ErrNoSubject) {
		return nil, refuse("no vessel has the id %.100q", id)
	} else if err != nil {
		return nil, err
	}
	entries, err := store.History(id)
	v := &vessel{Subject: subject}
	for _, entry := range entries {
		if entry.ReversedBy == 0 && entry.Reverses == nil {
			v.history = append(v.history, entry.Event)
		}
	}
	v.effect = Effect{VesselID: id, Vessel: v.Name, Before: sum(v.postings(v.history...))}
	return v, err
}

// postings adds up, lot by lot, what some events post to the vessel.
func (v *vessel) postings(events ...ledger.Event) (lots []ledger.Posting) {
	for i := range events {
		for _, p := range events[i].Postings {
			if p.VesselID == v.ID {
				p.Vessel = v.Name
				lots = add(lots, p)
			}
		}
	}
	return lots
}

// heldAt returns the vessel's lots at a time, had its anchor not been adjusted.
func (v *vessel) heldAt(t time.Time) []ledger.Posting {
	return positive(v.postings(slices.DeleteFunc(slices.Clone(v.history), func(e ledger.Event) bool {
		return e.EventTime.After(t) || v.anchor != nil && v.anchor.adjust != nil && e.Seq == v.anchor.adjust.Seq
	})...))
}

// relabel mends the lots, if some postings leave one below zero: the wine that
// they are about has had another lot since.
func (v *vessel) relabel(posted []ledger.Posting, now time.Time) []ledger.Event {
	held := add(v.postings(v.history...), posted...)
	var short []ledger.Posting
	for _, p := range held {
		if p.Volume < 0 && slices.ContainsFunc(posted, func(q ledger.Posting) bool { return q.LotID == p.LotID }) {
			short = append(short, p)
		}
	}
	if len(short) == 0 || sum(held) < 0 {
		return nil
	}
	return []ledger.Event{{
		Kind: ledger.KindRelabel, Basis: ledger.Inferred, EventTime: now,
		Postings: append(negated(short), shared(sum(short), positive(held))...),
		Evidence: ledger.Evidence{Rule: "the corrected wine has had another lot since"},
	}}
}
