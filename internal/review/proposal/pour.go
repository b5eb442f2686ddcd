package proposal

import (
	"errors"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// post returns a vessel's postings in a movement. drawn are the lots that have left its sources.
func (p *planner) post(v *vessel, drawn []ledger.Posting) ([]ledger.Posting, error) {
	if v.part < 0 {
		return p.draw(v)
	}
	return p.pour(v, drawn)
}

// draw posts what leaves a vessel: of the lots that its dip found missing if that
// covers it, and else of all that it held.
func (p *planner) draw(v *vessel) ([]ledger.Posting, error) {
	amount, lots := -v.part, positive(negated(v.found()))
	if v.anchor == nil || !v.anchor.named || sum(lots) < amount {
		lots = v.heldAt(p.draft.Time)
	}
	if sum(lots) < amount {
		return nil, refuse("%s held %s at the time, which is less than %s", v.Name, p.unit.Brief(sum(lots)), p.unit.Brief(amount))
	}
	return shared(-amount, lots), nil
}

func (v *vessel) replaceable() int64 {
	if v.found() == nil {
		return 0
	}
	return v.anchor.adjust.Seq
}

// pour posts what arrives in a vessel: under the lots that its dip found, else under
// a new one that the draft brings, else under those that it held, else under its own.
func (p *planner) pour(v *vessel, drawn []ledger.Posting) ([]ledger.Posting, error) {
	lots := positive(v.found())
	// A dip that found the wine under no lot says nothing against the draft's.
	if p.draft.NewLot != nil && !slices.ContainsFunc(lots, func(lot ledger.Posting) bool { return lot.LotID != "" }) {
		lots = nil
	} else if len(lots) == 0 {
		lots = v.heldAt(p.draft.Time)
	}
	if len(lots) == 0 {
		lots = slices.Clone(drawn)
	}
	if len(lots) == 0 {
		lot, err := p.receivedLot()
		if err != nil {
			return nil, err
		}
		lots = []ledger.Posting{{Account: ledger.AccountVessel, LotID: lot.ID, Lot: lot.Name, Volume: 1}}
	}
	for i := range lots {
		lots[i].VesselID, lots[i].Vessel = v.ID, v.Name
	}
	if p.draft.Kind == ledger.KindTop {
		v.effect.Evaporated = max(0, v.part-p.room(v))
	}
	return append(shared(v.part, lots), shared(-v.effect.Evaporated, lots)...), nil
}

// receivedLot returns the lot of wine from outside, which may have none. A new one is described, unless the ledger has it by now.
func (p *planner) receivedLot() (ledger.Subject, error) {
	d := p.draft
	if d.NewLot == nil && d.LotID == "" {
		return ledger.Subject{}, nil
	} else if d.NewLot == nil {
		lot, err := p.book.store.Subject(ledger.SubjectLot, d.LotID)
		if errors.Is(err, projection.ErrNoSubject) {
			err = refuse("no lot has the id %.100q", d.LotID)
		}
		return lot, err
	}
	known, err := p.book.store.Subjects(ledger.SubjectLot)
	if err != nil {
		return ledger.Subject{}, err
	}
	for _, e := range slices.Concat(p.book.added, p.booked) {
		if e.Subject != nil {
			known = append(known, *e.Subject)
		}
	}
	lots := newNameIndex(ledger.SubjectLot, known)
	if lot, _ := lots.find(d.NewLot.Name); lot != nil {
		return *lot, nil
	}
	lot := lots.create(d.NewLot.Name)
	lot.Removed, lot.Alcohol = false, d.NewLot.Alcohol
	for _, name := range slices.Sorted(maps.Keys(d.NewLot.Attributes)) {
		lot.Attributes = append(lot.Attributes, ledger.Fact{Name: name, Value: d.NewLot.Attributes[name]})
	}
	p.booked = append(p.booked, ledger.Event{Kind: ledger.KindDescribe, Basis: ledger.Stated, EventTime: d.Time, Subject: lot})
	return *lot, nil
}

// room is how much of a topping adds to a vessel's book. The rest replaces what evaporated.
func (p *planner) room(v *vessel) ledger.Volume {
	switch {
	case v.anchor != nil:
		return max(0, sum(v.found()))
	case p.draft.Still, p.draft.Logged != "": // The app left the barrel's volume as it was.
		return 0
	case v.Capacity != nil:
		return max(0, *v.Capacity-v.effect.Before)
	}
	return v.part
}
