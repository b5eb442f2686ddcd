package proposal

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/match"
)

// gapsRead is how many of the latest adjusts are looked at.
const gapsRead = 20_000

const (
	day = 24 * time.Hour
	// slowest is the longest pause between two vessels of one job.
	slowest = 3 * day
)

// gap is an adjust that may be part of a job, as the matcher is told of it.
type gap struct {
	projection.Gap
	match.Change
	// moved is the change at 20 °C.
	moved ledger.Volume
	name  string
	// taken says that a proposal has it, and shared that further rows of the log may have too.
	taken, shared bool
}

func (g *gap) fills() bool  { return g.Before == 0 && g.Amount > 0 }
func (g *gap) drains() bool { return g.Before+g.Amount == 0 && g.Amount < 0 }

// readGaps returns the latest gaps, in the order in which they were saved.
func readGaps(store *projection.Store) ([]*gap, error) {
	found, err := store.Gaps(gapsRead)
	if err != nil {
		return nil, err
	}
	var gaps []*gap
	commits := map[string]int64{}
	for _, f := range found {
		// What a person has had a hand in keeps its reason.
		if f.Evidence.Origin == ledger.OriginPerson && f.Basis != ledger.Unexplained {
			continue
		}
		position := cmp.Or(f.Evidence.Position, f.ID)
		commits[position] = cmp.Or(commits[position], f.Seq)
		gaps = append(gaps, newGap(f, commits[position]))
	}
	slices.SortStableFunc(gaps, func(a, b *gap) int { return a.When.Latest.Compare(b.When.Latest) })
	return gaps, describe(store, gaps)
}

func newGap(found projection.Gap, commit int64) *gap {
	g := &gap{Gap: found, name: found.Postings[0].Vessel}
	g.Vessel, g.moved = gapOf(&found.Event)
	g.Before, g.Amount = found.Dip.Volume-g.moved, g.moved
	if found.LeftOver { // What the vessel held is not known, so it counts as neither filled nor emptied.
		g.Before = 2 * g.moved.Abs()
	}
	// The app's own figures agree far better than gaps to the book do.
	change, err := ledger.ParseLitres(facts.Of(&found.Event, facts.Changed))
	if err == nil && change > 0 == (g.moved > 0) {
		g.Before, g.Amount = found.Dip.Measured-change, change
		if !g.fills() && !g.drains() {
			g.moved = ledger.Volume(float64(change) * float64(found.Dip.Volume) / float64(found.Dip.Measured))
		}
	}
	g.Operator = found.Operator
	if found.Basis == ledger.Stated {
		g.Note = found.Reason
	}
	saved := found.Evidence.CommitTime
	if saved.IsZero() {
		saved = found.EventTime
	}
	g.When = match.When{Commit: commit, Earliest: saved, Latest: saved}
	var most ledger.Volume
	for _, p := range sameWay(found.Postings, g.Amount) {
		if p.VesselID != "" && p.Volume > most {
			g.Lot, most = p.LotID, p.Volume
		}
	}
	return g
}

// describe adds what the ledger knows of the gaps' vessels and lots.
func describe(store *projection.Store, gaps []*gap) error {
	vessels, vesselErr := subjectsOf(store, ledger.SubjectVessel, gaps, func(g *gap) string { return g.Vessel })
	lots, lotErr := subjectsOf(store, ledger.SubjectLot, gaps, func(g *gap) string { return g.Lot })
	if err := cmp.Or(vesselErr, lotErr); err != nil {
		return err
	}
	earlier := map[string]*gap{}
	for _, g := range gaps {
		vessel, lot := vessels[g.Vessel], lots[g.Lot]
		g.Class, g.Capacity, g.Variety = vessel.Class, *cmp.Or(vessel.Capacity, new(ledger.Volume)), facts.Attribute(lot, facts.Variety)
		if before := earlier[g.Vessel]; before != nil && (before.Dip.Volume == g.Before || before.Dip.Measured == g.Before) {
			g.Ullage = max(0, -before.Amount)
		}
		earlier[g.Vessel] = g
	}
	firsts, err := store.FirstSteps(slices.Sorted(maps.Keys(lots)))
	born := map[string]time.Time{}
	for _, first := range firsts {
		if first.Kind != ledger.KindOpeningBalance {
			born[first.LotID] = first.Time
		}
	}
	for _, g := range gaps {
		g.NewLot = g.Amount > 0 && g.EventTime.Sub(born[g.Lot]) <= slowest
	}
	return err
}

// subjectsOf returns the vessels or lots that some gaps name, by id. One that was never described is the zero subject.
func subjectsOf(store *projection.Store, of ledger.SubjectType, gaps []*gap, id func(*gap) string) (map[string]ledger.Subject, error) {
	const atOnce = 256 // Other questions wait for each.
	subjects := map[string]ledger.Subject{}
	for _, g := range gaps {
		subjects[id(g)] = ledger.Subject{}
	}
	delete(subjects, "")
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(subjects)), atOnce) {
		described, err := store.Described(of, ids, store.Head().Seq)
		if err != nil {
			return nil, err
		}
		for _, s := range described {
			subjects[s.ID] = s
		}
	}
	return subjects, nil
}
