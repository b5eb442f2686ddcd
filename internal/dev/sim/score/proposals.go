package score

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// review returns what the bridge would offer for a ledger.
func (out outcome) review() ([]proposal.Proposal, error) {
	s, err := newShelf()
	if err != nil {
		return nil, err
	}
	defer s.store.Close()
	if err := s.add(out.events); err != nil {
		return nil, err
	}
	return s.offers(out.findings, nil)
}

// proposals measures [WrongProposals] and [SoldAsBottled].
func (j *judge) proposals(offered []proposal.Proposal) {
	for _, p := range offered {
		d := p.Draft
		var works []*app.Work
		for _, seq := range append(slices.Clone(d.Explains), d.Reverses, d.Supersedes, d.Covers) {
			if seq != 0 && j.cause(&j.events[seq-1]) != nil {
				works = append(works, j.cause(&j.events[seq-1]).Work)
			}
		}
		row := j.savedAt(p.Time)
		if d.Logged != "" || len(works) == 0 {
			works = append(works, row)
		}
		work := works[0]
		problem := j.misjudged(d, works)
		if p.Kind == proposal.Drained && d.Kind == ledger.KindBottle && (problem == "" || work.Entry.Kind == ledger.KindDispatch) {
			j.count(SoldAsBottled, work, problem)
			problem = ""
		}
		if problem != "" {
			problem = fmt.Sprintf("%s (%s): %s", p.Kind, p.Message, problem)
		}
		j.count(WrongProposals, work, problem)
	}
}

// savedAt returns the last work that the bridge had learnt of at a time.
func (j *judge) savedAt(at time.Time) *app.Work {
	after := sort.Search(len(j.transactions), func(i int) bool { return j.seenAt(i).After(at) })
	return j.transactions[max(0, after-1)].Work
}

// misjudged says what is wrong with a draft that is about some pieces of work.
func (j *judge) misjudged(d *proposal.Draft, works []*app.Work) string {
	work, entry := works[0], works[0].Entry
	switch {
	case slices.ContainsFunc(works, func(w *app.Work) bool { return w.Entry.Job != entry.Job }):
		return "it joins different jobs"
	case d.Logged != "" && len(works) == 1 && slices.ContainsFunc(j.standing[work], func(e *ledger.Event) bool { return e.Kind == ledger.KindAdjust }):
		return "it books a logged job on top of its volumes"
	case d.Logged != "", d.Covers != 0:
		return ""
	case d.Kind == ledger.KindReversal && entry.Act != cellar.Enter:
		return ""
	case d.Kind == ledger.KindReversal, len(d.Parts) == 0 && d.Kind != entry.Kind, !isMovement(entry.Kind):
		return "the entry is of kind " + string(entry.Kind)
	case len(d.Parts) == 0:
		return ""
	}
	moved := moves{}
	for _, part := range d.Parts {
		moved[part.Vessel] += part.Volume
	}
	changed := stored(entry)
	problem := j.differ(moved, changed, vessels(moved, changed), entry)
	if problem == "" {
		j.proposed[work] = moved
	}
	return problem
}
