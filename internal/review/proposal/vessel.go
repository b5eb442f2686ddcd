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
	history []*ledger.Event
	// A job's vessel has steps in place of a history. part is a vessel's change in a job or a movement.
	steps []projection.Step
	part  ledger.Volume
	// recounted are the seqs of the count that a new one replaces. They are no anchors.
	recounted []int64
	anchor    *knownVolume
	effect    Effect
}

func (p *planner) vessel(id string) (*vessel, error) {
	if v := p.byID[id]; v != nil {
		return v, nil
	}
	v, err := loadVessel(p.book, id)
	if err == nil {
		p.add(v)
	}
	return v, err
}

func (p *planner) add(v *vessel) {
	if p.byID == nil {
		p.byID = map[string]*vessel{}
	}
	p.vessels, p.byID[v.ID] = append(p.vessels, v), v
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

func findVessel(store *cache, id string) (*vessel, error) {
	subject, err := store.vessel(id)
	if errors.Is(err, projection.ErrNoSubject) {
		return nil, refuse("no vessel has the id %.100q", id)
	} else if err != nil {
		return nil, err
	}
	return &vessel{Subject: subject, effect: Effect{VesselID: id, Vessel: subject.Name}}, nil
}

func loadVessel(b *Book, id string) (*vessel, error) {
	v, err := findVessel(b.store, id)
	if err != nil {
		return nil, err
	}
	entries, err := b.History(id)
	for i := range entries {
		if e := &entries[i].Event; entries[i].ReversedBy == 0 && e.Reverses == nil {
			v.history, v.effect.Before = append(v.history, e), v.effect.Before+changeOf(e, id)
		}
	}
	return v, err
}

// lastDip returns the seq of the dip that was booked last, or 0.
func (v *vessel) lastDip() (seq int64) {
	for _, e := range v.history {
		if isDip(e) {
			seq = max(seq, e.Seq)
		}
	}
	return seq
}

// postings adds up, lot by lot, what some events post to the vessel.
func (v *vessel) postings(events ...*ledger.Event) (lots []ledger.Posting) {
	for _, e := range events {
		for _, p := range e.Postings {
			if p.VesselID == v.ID {
				p.Vessel = v.Name
				lots = add(lots, p)
			}
		}
	}
	return lots
}

func pointers(events []ledger.Event) []*ledger.Event {
	all := make([]*ledger.Event, len(events))
	for i := range events {
		all[i] = &events[i]
	}
	return all
}

// heldAt returns the vessel's lots at a time, had its anchor not been adjusted.
func (v *vessel) heldAt(t time.Time) []ledger.Posting {
	return positive(v.postings(slices.DeleteFunc(slices.Clone(v.history), func(e *ledger.Event) bool {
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
