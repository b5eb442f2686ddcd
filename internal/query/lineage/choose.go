package lineage

import (
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// choose prepares a walk that begins with the wine in question.
func (t *tracer) choose() error {
	switch {
	case t.Seq != 0:
		return t.chooseEvent()
	case t.VesselID != "" && t.Backwards:
		return t.chooseHeld(t.VesselID, func(_ body, wine parcel) parcel { return wine })
	case t.VesselID != "":
		return t.choosePassing()
	}
	lots, err := t.lots()
	if err != nil {
		return err
	} else if t.Backwards {
		return t.chooseLabelled(lots)
	}
	if t.LotID == "" {
		return t.chooseAll(lots)
	}
	t.pick = func(_ *movement.Movement, l leg) parcel { return cameInAs(lots, l) }
	return t.beginAt(lots, func(a ledger.Account) bool { return bringsIn(a) || a == ledger.AccountVariance })
}

// cameInAs returns the wine of a source that is new to the cellar, and of one of some lots.
func cameInAs(lots map[string]bool, l leg) parcel {
	if !bringsIn(l.account) && !typedIn(l) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.wine), func(p part) bool {
		id, _ := lotOf(p.lot)
		return !lots[id]
	})
}

// chooseAll begins with what came in as some lots. So that a recall misses none of them, it
// adds the wine that enters or leaves a body under their names while the body has no marked
// wine: a blend of other lots, wine that got its lot late, or wine that the book lacked.
func (t *tracer) chooseAll(lots map[string]bool) error {
	t.pick = func(m *movement.Movement, l leg) parcel {
		switch {
		case l.account == Overdraft:
			return drawnAs(lots, m.Postings, l.wine)
		case l.account == ledger.AccountVessel && len(t.marked[l.body]) == 0:
			return drawnAs(lots, postingsTo(l.body, m), l.wine)
		}
		return cameInAs(lots, l)
	}
	t.after = func(m *movement.Movement, c cellar) {
		_, rose := sidesOf(slices.DeleteFunc(slices.Clone(m.Postings), func(p ledger.Posting) bool { return !lots[labelOf(p)] }))
		for _, s := range rose {
			if there := c[s.body].wine; len(t.marked[s.body]) == 0 {
				t.marked[s.body] = there.scaled(min(s.volume, there.total()))
				t.sources.addVessel(s.body, t.marked[s.body])
			}
		}
	}
	return t.beginAt(lots, func(ledger.Account) bool { return true })
}

func postingsTo(b body, m *movement.Movement) []ledger.Posting {
	return slices.DeleteFunc(slices.Clone(m.Postings), func(p ledger.Posting) bool { return bodyOf(p) != b })
}

// drawnAs returns as great a share of some wine as the postings drew under some lots.
func drawnAs(lots map[string]bool, postings []ledger.Posting, wine parcel) parcel {
	var drawn, labelled ledger.Volume
	for _, p := range postings {
		if p.Account != ledger.AccountVessel || p.Volume >= 0 {
			continue
		}
		drawn -= p.Volume
		if lots[labelOf(p)] {
			labelled -= p.Volume
		}
	}
	divider := share.Divide(wine.total(), drawn)
	return wine.scaled(divider.Share(labelled))
}

func bringsIn(a ledger.Account) bool { return a == ledger.AccountOpening || a == ledger.AccountSupply }

func sendsOut(a ledger.Account) bool {
	return a == ledger.AccountFinishedGoods || a == ledger.AccountDispatch
}

// lots returns the ids of the lots in question.
func (t *tracer) lots() (map[string]bool, error) {
	if t.LotID != "" {
		return map[string]bool{t.LotID: true}, nil
	}
	all, err := t.names.lots()
	lots := map[string]bool{}
	for _, lot := range all {
		if !slices.ContainsFunc(t.Attributes, func(f ledger.Fact) bool {
			return fold.Accents(Attribute(lot.Attributes, f.Name)) != fold.Accents(f.Value)
		}) {
			lots[lot.ID] = true
		}
	}
	return lots, err
}

// beginAt puts on the agenda each movement that posts to one of some lots, and
// to an account that is wanted.
func (t *tracer) beginAt(lots map[string]bool, wanted func(ledger.Account) bool) error {
	seqs, err := t.store.PostingTo(slices.Collect(maps.Keys(lots)))
	m := &movement.Movement{}
	for _, seq := range seqs {
		if seq > t.upTo || m.Spans(seq) {
			continue
		}
		if m, err = movement.Load(t.store, seq, t.upTo); err != nil {
			return err
		}
		if m.Kind != ledger.KindReversal && slices.ContainsFunc(m.Postings, func(p ledger.Posting) bool { return wanted(p.Account) }) {
			t.due.add(momentOf(m))
		}
	}
	return err
}

// chooseLabelled begins with what is held under some lots, or has left under them.
func (t *tracer) chooseLabelled(lots map[string]bool) error {
	holdings, err := t.holdings("")
	if err != nil {
		return err
	}
	held, vessels := map[body]ledger.Volume{}, map[string]bool{}
	for _, h := range holdings {
		if lots[h.LotID] {
			held[bodyOf(ledger.Posting{VesselID: h.VesselID, LotID: h.LotID})] += h.Volume
			vessels[h.VesselID] = true
		}
	}
	for id := range vessels {
		if err := t.chooseHeld(id, func(b body, wine parcel) parcel { return wine.scaled(min(max(0, held[b]), wine.total())) }); err != nil {
			return err
		}
	}
	t.pick = func(m *movement.Movement, l leg) parcel {
		if !sendsOut(l.account) {
			return nil
		}
		return drawnAs(lots, m.Postings, l.wine)
	}
	return t.beginAt(lots, sendsOut)
}

// chooseNamed begins wherever the lot in question grows by wine that had another
// name, or that a reading found.
func (t *tracer) chooseNamed() error {
	t.pick = func(m *movement.Movement, l leg) parcel {
		if m.Kind == ledger.KindAdjust && l.account == ledger.AccountVariance && labelOf(mainPosting(m, true)) == t.LotID {
			return l.wine
		}
		return nil
	}
	t.after = func(m *movement.Movement, c cellar) {
		if m.Kind == ledger.KindRestate || m.Kind == ledger.KindAdjust {
			return // What these add was marked on its way in.
		}
		_, postings := m.Evaporated()
		fell, rose := sidesOf(slices.DeleteFunc(slices.Clone(postings), func(p ledger.Posting) bool { return labelOf(p) != t.LotID }))
		divider := share.Divide(max(0, volumeOf(rose)-volumeOf(fell)), volumeOf(rose))
		for _, s := range rose {
			unmarked := c[s.body].wine.minus(t.marked[s.body])
			wine := unmarked.scaled(min(divider.Share(s.volume), unmarked.total()))
			t.marked[s.body] = t.marked[s.body].plus(wine)
			t.sources.addVessel(s.body, wine)
		}
	}
	return t.beginAt(map[string]bool{t.LotID: true}, func(ledger.Account) bool { return true })
}
