package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// mostDetails is how many things of one kind a message names.
const mostDetails = 3

// notice tells of all the new things of one kind. Programs rely on its JSON.
type notice struct {
	Kind    string   `json:"kind"`
	Count   int      `json:"count"`
	Summary string   `json:"summary"`
	Details []string `json:"details,omitempty"`
}

func (n *notice) add(format string, args ...any) {
	n.Count++
	if len(n.Details) < mostDetails {
		n.Details = append(n.Details, inert(fmt.Sprintf(format, args...), mostDetailBytes))
	}
}

// stopNotice has room for the whole of an error, since that ends with its fix.
func stopNotice(cause error) notice {
	return notice{Kind: "stopped", Count: 1, Summary: "The bridge has stopped booking: " + inert(cause.Error(), mostTextBytes)}
}

// queueNotice tells of the new ones among all that wait.
func queueNotice(fresh []proposal.Proposal, waiting int) notice {
	n := notice{Kind: "review"}
	for _, p := range fresh {
		switch {
		case p.Kind == proposal.Proposed:
			n.add("%s proposes: %s", p.Author, p.Message)
		case p.Draft != nil:
			n.add("The bridge proposes: %s", p.Message)
		default:
			n.add("Finding: %s", p.Message)
		}
	}
	n.Summary = fmt.Sprintf("Proposals and findings that wait: %d, of which %d new. See `cellar review`.", waiting, n.Count)
	return n
}

// eventNotices tells of the large gaps after an event, and of what has landed in a filed period since.
func eventNotices(store *projection.Store, after int64, large ledger.Volume, zone *time.Location, unit units.Display) (gaps, late notice, err error) {
	periods, err := store.LateWork()
	if err != nil {
		return gaps, late, err
	}
	filed := map[int64]string{}
	for _, p := range slices.Backward(periods) {
		for _, seq := range p.Seqs {
			filed[seq] = p.Period
		}
	}
	var found []gap
	err = store.Since(after, func(e projection.Entry) error {
		if g := gapOf(&e); g.volume != 0 && g.volume.Abs() >= large {
			found = append(found, g)
		}
		if period := filed[e.Seq]; period != "" {
			late.add("%s: event %d, %s of %s, dated %s", period, e.Seq, show.Spoken(e.Kind), subjectOf(&e.Event, unit), e.EventTime.In(zone).Format(time.DateOnly))
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b gap) int { return cmp.Compare(b.volume.Abs(), a.volume.Abs()) })
	for _, g := range found {
		way := "over"
		if g.volume < 0 {
			way = "short"
		}
		gaps.add("%s is %s %s (event %d, reason: %s)", g.vessel, unit.Brief(g.volume.Abs()), way, g.seq, g.reason)
	}
	gaps.Kind, gaps.Summary = "gap", fmt.Sprintf("%s of %s or more.", show.Count(gaps.Count, "new gap"), unit.Brief(large))
	late.Kind, late.Summary = "filed_period", show.Count(late.Count, "event")+" landed in a filed period. Check whether its return must be amended."
	return gaps, late, err
}

type gap struct {
	seq            int64
	vessel, reason string
	volume         ledger.Volume
}

// gapOf is zero for all but a standing adjust that is news: not what a correction has
// left of an earlier one, nor one that a rule expects, nor one from before capture began.
func gapOf(e *projection.Entry) (g gap) {
	if e.Kind != ledger.KindAdjust || e.ReversedBy != 0 || e.Basis == ledger.Inferred ||
		facts.Of(&e.Event, facts.Replaces) != "" || facts.Of(&e.Event, facts.Rebuilt) != "" {
		return g
	}
	found := facts.GapOf(&e.Event)
	return gap{seq: e.Seq, vessel: found.Vessel, reason: e.Reason, volume: found.Volume}
}

// subjectOf names the first vessel or lot that an event is about.
func subjectOf(e *ledger.Event, unit units.Display) string {
	if e.Subject != nil {
		return e.Subject.Name
	}
	for _, p := range e.Postings {
		if p.Account == ledger.AccountVessel {
			return unit.Brief(p.Volume.Abs()) + " in " + p.Vessel
		}
	}
	return "no vessel"
}
