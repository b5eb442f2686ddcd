package proposal

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// A smaller fill or drain than leastLone is not worth a proposal. Up to dregs, what
	// leaves an emptied vessel is lees.
	leastLone = 10 * ledger.Litre
	dregs     = 100 * ledger.Litre
)

// lone drafts for a vessel that was filled or emptied, if no other vessel accounts for the wine.
func (d *drafter) lone(g *gap) error {
	if g.Basis != ledger.Unexplained || g.Amount.Abs() < leastLone || !g.fills() && !g.drains() || d.shownElsewhere(g) {
		return nil
	}
	undone, err := d.undoneBy(g)
	switch {
	case err != nil:
	case undone != nil && d.loggedLate[undone.Seq]:
		// That row comes first. Then the gap is seen to take it back.
	case undone != nil && undone.Kind.Party() != "":
		d.takenBack(g, undone)
	case undone != nil && g.EventTime.Sub(undone.Time) <= time.Hour:
		// Wine that stays so briefly was more likely put into the wrong vessel.
	default:
		return d.inWorkOrCrossing(g)
	}
	return err
}

// undoneBy returns the step before a gap, if that was work within a day, and is its exact inverse.
func (d *drafter) undoneBy(g *gap) (*projection.Step, error) {
	steps, known := d.steps[g.Vessel]
	if !known {
		var err error
		if steps, err = d.store.VesselSteps(g.Vessel); err != nil {
			return nil, err
		}
		d.steps[g.Vessel] = steps
	}
	at := slices.IndexFunc(steps, func(s projection.Step) bool { return s.Seq == g.Seq })
	if at < 1 {
		return nil, nil
	}
	before := &steps[at-1]
	if before.Kind == ledger.KindOpeningBalance || before.Volume != -g.moved || g.EventTime.Sub(before.Time) > day {
		return nil, nil
	}
	return before, nil
}

func (d *drafter) takenBack(g *gap, undone *projection.Step) {
	d.propose(Typo, Draft{Kind: ledger.KindReversal, Reverses: undone.Seq, Explains: []int64{g.Seq}, Reason: "the work was taken back in the app"},
		fmt.Sprintf("Within a day of event %d (%s), %s went back to the %s that it held before. That looks like work that was taken back.",
			undone.Seq, undone.Kind, g.name, d.unit.Brief(g.Before+g.Amount)), g)
}

// crossing proposes that wine came into the cellar, or left it.
func (d *drafter) crossing(g *gap) {
	draft := Draft{Volume: g.moved.Abs()}
	draft.explain(g)
	if g.fills() {
		draft.Kind, draft.ToID, draft.To, draft.Reason = ledger.KindReceive, g.Vessel, g.name, "filled from empty"
		d.propose(Filled, draft, fmt.Sprintf("%s went from empty to %s, and nothing says where from. Approve if the wine came from the press or a truck.",
			g.name, d.unit.Brief(g.Amount)), g)
		return
	}
	draft.Kind, draft.FromID, draft.From, draft.Reason = ledger.KindBottle, g.Vessel, g.name, "drained to zero"
	how := "it was bottled"
	if draft.Volume <= dregs {
		draft.Kind, how = ledger.KindLoss, "those were the lees"
	}
	d.propose(Drained, draft, fmt.Sprintf("%s went from %s to empty, and nothing says where to. Approve if %s.", g.name, d.unit.Brief(g.Before), how), g)
}

// shownElsewhere reports whether much of a gap's lot went the other way in other vessels, in no job.
func (d *drafter) shownElsewhere(g *gap) bool {
	if g.Lot == "" {
		return false
	}
	var other ledger.Volume
	for _, o := range around(d.byLot[g.Lot], g.When) {
		if !o.taken && o.Amount > 0 != (g.Amount > 0) && o.Vessel != g.Vessel {
			other += o.Amount.Abs()
		}
		if 10*other > g.Amount.Abs() {
			return true
		}
	}
	return false
}
