package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

const (
	// gapsRead is how many of the latest unexplained adjusts are looked at, and
	// neighbours how many others each is compared with.
	gapsRead   = 20_000
	neighbours = 256
	// Dips cancel by chance below leastGap. Up to dregs, what leaves an emptied vessel is lees.
	leastGap = 10 * ledger.Litre
	dregs    = 100 * ledger.Litre
	day      = 24 * time.Hour
)

// gap is an unexplained adjust, with its vessel's book before it.
type gap struct {
	projection.Gap
	vesselID, vessel string
	change           ledger.Volume
}

func (g *gap) fills() bool  { return g.Book == 0 }
func (g *gap) drains() bool { return g.Book+g.change == 0 }

// drafter hands each gap to at most one proposal.
type drafter struct {
	gaps      []*gap
	taken     map[int64]bool
	decided   map[string]Decision
	proposals []Proposal
}

// Drafts returns the findings, each with a draft if it suggests one, and the
// proposals that the unexplained adjusts suggest. They follow from the ledger, so
// they keep their ids, and one that no longer applies is gone. The adjusts of a
// rejected one are free for another.
func Drafts(store *projection.Store, findings []translate.Finding, decided map[string]Decision) ([]Proposal, error) {
	d := &drafter{taken: map[int64]bool{}, decided: decided}
	for _, f := range findings {
		p := fromFinding(f)
		if d.proposals = append(d.proposals, p); p.Draft != nil && p.Draft.Likely != 0 {
			d.taken[f.Seq] = true
		}
	}
	found, err := store.Gaps(gapsRead)
	if err != nil {
		return nil, err
	}
	for _, f := range found {
		g := &gap{Gap: f, vessel: f.Postings[0].Vessel}
		if g.vesselID, g.change = gapOf(&f.Event); g.change.Abs() >= leastGap {
			d.gaps = append(d.gaps, g)
		}
	}
	slices.SortStableFunc(d.gaps, func(a, b *gap) int { return a.EventTime.Compare(b.EventTime) })

	d.pairs(func(a, b *gap) bool { return !a.fills() && !a.drains() && d.typo(a, b) })
	d.pairs(d.transfer)
	d.pairs(d.typo)
	for _, g := range d.gaps {
		if !d.taken[g.Seq] {
			d.lone(g)
		}
	}
	return d.proposals, nil
}

// pairs offers each free gap those that follow it within a day, until one is taken.
func (d *drafter) pairs(take func(earlier, later *gap) bool) {
	for i, a := range d.gaps {
		for _, b := range d.gaps[i+1 : min(len(d.gaps), i+1+neighbours)] {
			if d.taken[a.Seq] || b.EventTime.Sub(a.EventTime) > day || !d.taken[b.Seq] && take(a, b) {
				break
			}
		}
	}
}

func (d *drafter) typo(a, b *gap) bool {
	// Below half a per cent, two dips may just have been read differently.
	if a.vesselID != b.vesselID || 200*a.change.Abs() < a.Book || 10*(a.change+b.change).Abs() > a.change.Abs() {
		return false
	}
	return d.propose(Typo, Draft{Kind: ledger.KindReversal, Reverses: a.Seq, Explains: []int64{b.Seq}, Reason: "a typo, which the next reading put right"},
		fmt.Sprintf("%s went from %s to %s, and within a day back to %s. That looks like a typo and its fix.",
			a.vessel, litres(a.Book), litres(a.Book+a.change), litres(b.Book+b.change)), a, b)
}

func (d *drafter) transfer(a, b *gap) bool {
	if a.vesselID == b.vesselID || !cancel(a.change, b.change) {
		return false
	}
	from, to := a, b
	if a.change > 0 {
		from, to = b, a
	}
	volume := min(-from.change, to.change)
	return d.propose(Cancelling, Draft{
		Kind: ledger.KindTransfer, FromID: from.vesselID, From: from.vessel, ToID: to.vesselID, To: to.vessel,
		Volume: volume, Loss: -from.change - volume, Time: a.EventTime, Explains: []int64{from.Seq, to.Seq}, Reason: "two adjusts that cancel",
	}, fmt.Sprintf("%s fell by %s and %s rose by %s within a day, and neither says why.", from.vessel, litres(-from.change), to.vessel, litres(to.change)), a, b)
}

func (d *drafter) lone(g *gap) {
	draft := Draft{Volume: g.change.Abs(), Time: g.EventTime, Explains: []int64{g.Seq}}
	switch {
	case g.fills() && g.change > 0:
		draft.Kind, draft.ToID, draft.To, draft.Reason = ledger.KindReceive, g.vesselID, g.vessel, "filled from empty"
		d.propose(Filled, draft, fmt.Sprintf("%s went from empty to %s, and nothing says where from. Approve if the wine came from the press or a truck.",
			g.vessel, litres(g.change)), g)
	case g.drains() && g.change < 0:
		draft.Kind, draft.FromID, draft.From, draft.Reason = ledger.KindBottle, g.vesselID, g.vessel, "drained to zero"
		how := "it was bottled"
		if draft.Volume <= dregs {
			draft.Kind, how = ledger.KindLoss, "those were the lees"
		}
		d.propose(Drained, draft, fmt.Sprintf("%s went from %s to empty, and nothing says where to. Approve if %s.", g.vessel, litres(g.Book), how), g)
	}
}

// propose adds a proposal about some gaps, unless it has been decided before.
func (d *drafter) propose(kind translate.FindingKind, draft Draft, why string, gaps ...*gap) bool {
	first, last := gaps[0], gaps[len(gaps)-1]
	id := ledger.NewID(string(kind), first.Seq, first.ID, last.Seq)[:16]
	if _, decided := d.decided[id]; decided {
		return false
	}
	d.taken[first.Seq], d.taken[last.Seq], draft.Operator = true, true, first.Operator
	d.proposals = append(d.proposals, Proposal{Author: Bridge, Draft: &draft, Finding: translate.Finding{
		ID: id, Kind: kind, Time: last.RecordedTime, VesselID: first.vesselID, Vessel: first.vessel, Seq: first.Seq, Message: ledger.Cut(why),
	}})
	return true
}

// fromFinding drafts the work that the app logged, and that the book lacks or has twice.
func fromFinding(f translate.Finding) Proposal {
	op := f.Operation
	if f.Operation = nil; op == nil {
		return Proposal{Finding: f}
	}
	draft := &Draft{
		Kind: op.Kind, FromID: op.FromID, From: op.From, ToID: op.ToID, To: op.To,
		Volume: op.Volume, Loss: op.Loss, Time: op.Time, Operator: op.Operator, Drafted: f.Time,
		Reason: cmp.Or(op.Note, "logged in the app"),
	}
	if f.Kind == translate.OpeningDiffers {
		draft.FollowsApp, draft.LotID, draft.Reason = true, op.LotID, "the app's volume, in place of the opening count"
	}
	if op.Seq != 0 {
		draft = &Draft{Kind: ledger.KindAdjust, Covers: op.Seq, Reason: fmt.Sprintf("the %s of event %d, which was entered after this dip", op.Kind, op.Seq)}
	}
	if f.Kind == translate.AlreadyDipped {
		draft.Likely = f.Seq
	}
	return Proposal{Finding: f, Author: Bridge, Draft: draft}
}
