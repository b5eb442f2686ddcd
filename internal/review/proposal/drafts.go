package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/match"
)

const (
	// tolerance is the share by which the two sides of a job may differ with nothing to show why.
	tolerance = 0.02
)

// drafter hands each gap to at most one job.
type drafter struct {
	store     *projection.Store
	unit      units.Display
	gaps      []*gap
	byVessel  map[string][]*gap
	byLot     map[string][]*gap
	decided   map[string]Decision
	steps     map[string][]projection.Step
	proposals []Proposal
	// openJobs is nil until it is needed.
	openJobs []*openJob
	// loggedLate has the events whose place a logged receipt, bottling or the like is offered for.
	loggedLate map[int64]bool
}

// Drafts returns the findings, each with a draft if it suggests one, and the
// proposals that the adjusts suggest. They follow from the ledger, so they keep
// their ids, and one that no longer applies is gone. The adjusts of a rejected one
// are free for another.
func Drafts(store *projection.Store, findings []translate.Finding, decided map[string]Decision, unit units.Display) ([]Proposal, error) {
	gaps, err := readGaps(store)
	if err != nil {
		return nil, err
	}
	d := &drafter{
		store: store, unit: unit, gaps: gaps, decided: decided, loggedLate: map[int64]bool{},
		byVessel: map[string][]*gap{}, byLot: map[string][]*gap{}, steps: map[string][]projection.Step{},
	}
	changes := make([]match.Change, len(gaps))
	for i, g := range gaps {
		changes[i] = g.Change
		d.byVessel[g.Vessel], d.byLot[g.Lot] = append(d.byVessel[g.Vessel], g), append(d.byLot[g.Lot], g)
	}
	for _, f := range findings {
		d.proposals = append(d.proposals, fromFinding(f))
	}
	rows, operations := d.lateRows()
	found := match.Find(changes, operations, match.Setting{Source: match.Days, Window: slowest, Tolerance: tolerance})
	if err := d.placeRows(rows, found.Jobs); err != nil {
		return nil, err
	}
	for _, job := range found.Jobs {
		parts := d.gapsOf(job)
		if job.Operation >= 0 || slices.ContainsFunc(parts, func(g *gap) bool { return g.taken }) {
			continue
		}
		if job.Kind == ledger.KindReversal {
			d.typo(parts[0], parts[1])
		} else {
			d.job(job.Kind, parts)
		}
	}
	for i, g := range gaps {
		if g.taken || found.Doubtful[i] {
			continue
		}
		if err := d.lone(g); err != nil {
			return nil, err
		}
	}
	err = d.filedPeriods()
	return d.proposals, err
}

func (d *drafter) gapsOf(job match.Job) (gaps []*gap) {
	for _, i := range job.Changes {
		gaps = append(gaps, d.gaps[i])
	}
	return gaps
}

func (d *drafter) typo(a, b *gap) {
	d.propose(Typo, Draft{Kind: ledger.KindReversal, Reverses: a.Seq, Explains: []int64{b.Seq}, Reason: "a typo, which the next reading put right"},
		fmt.Sprintf("%s went from %s to %s, and within a day back to %s. That looks like a typo and its fix.",
			a.name, d.unit.Brief(a.Before), d.unit.Brief(a.Before+a.Amount), d.unit.Brief(b.Before+b.Amount)), a, b)
}

// job proposes some gaps as one movement.
func (d *drafter) job(kind ledger.Kind, gaps []*gap) {
	draft := Draft{Kind: kind, Reason: "adjusts that cancel"}
	fell, rose := draft.takeWhole(gaps)
	draft.Volume, draft.Loss = min(fell.total, rose.total), max(0, fell.total-rose.total)
	if kind != ledger.KindTop && lotsMeet(gaps) {
		draft.Kind = ledger.KindBlend
	}
	if at := slices.IndexFunc(gaps, func(g *gap) bool { return g.Basis == ledger.Stated }); at >= 0 {
		draft.Reason = gaps[at].Reason
	}
	d.propose(Cancelling, draft, fmt.Sprintf("%s fell by %s and %s rose by %s, and no logged work says why.",
		fell, d.unit.Brief(fell.total), rose, d.unit.Brief(rose.total)), gaps...)
}

// lotsMeet reports whether a job brings lots together that were apart.
func lotsMeet(gaps []*gap) bool {
	lots := map[string]bool{}
	for _, g := range gaps {
		if g.Lot != "" && !g.fills() {
			lots[g.Lot] = true
		}
	}
	return len(lots) > 1
}

// side is the gaps of a job that go one way.
type side struct {
	gaps  []*gap
	total ledger.Volume
}

func (s side) String() string {
	switch len(s.gaps) {
	case 1:
		return s.gaps[0].name
	case 2:
		return s.gaps[0].name + " and " + s.gaps[1].name
	}
	return fmt.Sprintf("%s and %d more", s.gaps[0].name, len(s.gaps)-1)
}

// takeWhole has a draft take the place of some gaps.
func (d *Draft) takeWhole(gaps []*gap) (fell, rose side) {
	for _, g := range slices.SortedStableFunc(slices.Values(gaps), func(a, b *gap) int { return cmp.Compare(min(a.Amount, 0), min(b.Amount, 0)) }) {
		d.explain(g)
		d.Parts = append(d.Parts, translate.Part{VesselID: g.Vessel, Vessel: g.name, Volume: g.moved})
		if g.Amount < 0 {
			fell = side{append(fell.gaps, g), fell.total - g.moved}
		} else {
			rose = side{append(rose.gaps, g), rose.total + g.moved}
		}
	}
	if len(fell.gaps) == 1 {
		d.FromID, d.From = fell.gaps[0].Vessel, fell.gaps[0].name
	}
	if len(rose.gaps) == 1 {
		d.ToID, d.To = rose.gaps[0].Vessel, rose.gaps[0].name
	}
	return fell, rose
}

func (d *Draft) explain(g *gap) {
	d.Explains = append(d.Explains, g.Seq)
	d.noLaterThan(&g.Event, false)
}

// around returns those of some gaps that are near a time.
func around(gaps []*gap, when match.When) []*gap {
	place := func(t time.Time) int {
		at, _ := slices.BinarySearchFunc(gaps, t, func(g *gap, t time.Time) int { return g.When.Latest.Compare(t) })
		return at
	}
	return gaps[place(when.Earliest.Add(-slowest)):place(when.Latest.Add(slowest+time.Nanosecond))]
}

// propose adds a proposal about some gaps, unless it has been decided before.
func (d *drafter) propose(kind translate.FindingKind, draft Draft, why string, gaps ...*gap) {
	first, last := gaps[0], gaps[len(gaps)-1]
	id := DraftID(kind, first.Seq, first.ID, last.Seq)
	if _, decided := d.decided[id]; decided {
		return
	}
	for _, g := range gaps {
		g.taken = true
	}
	draft.Operator = first.Event.Operator
	d.proposals = append(d.proposals, Proposal{Author: Bridge, Draft: &draft, Finding: translate.Finding{
		ID: id, Kind: kind, Time: last.RecordedTime, VesselID: first.Vessel, Vessel: first.name, Seq: first.Seq, Message: ledger.Cut(why),
	}})
}

// DraftID is the id of the bridge's proposal about the adjusts from a first to a last.
func DraftID(kind translate.FindingKind, firstSeq int64, firstID string, lastSeq int64) string {
	return ledger.NewID(string(kind), firstSeq, firstID, lastSeq)[:16]
}
