package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Queue is all that needs a person. Both of its lists have the most litres first, and then the oldest.
type Queue struct {
	// Tasks are the proposals, the findings, and the unexplained adjusts that no proposal is about.
	Tasks []Task
	// Unexplained also has the adjusts that a proposal is about.
	Unexplained []projection.Unexplained
	review.Reading
}

// Task is one thing that needs a person.
type Task struct {
	// Proposal is nil for an unexplained adjust.
	Proposal *proposal.Proposal
	// Gaps are the unexplained adjusts that it is about.
	Gaps []int64
	// Volume is what it would move or its largest gap, whichever is more, so that a small proposal hides no large gap.
	Volume ledger.Volume
}

// Kind is that of its proposal, or else [render.Unexplained].
func (t Task) Kind() translate.FindingKind {
	if t.Proposal == nil {
		return render.Unexplained
	}
	return t.Proposal.Kind
}

// ID is that of its proposal. An adjust has one that no proposal can have.
func (t Task) ID() string {
	if t.Proposal == nil {
		return fmt.Sprintf("adjust-%d", t.Gaps[0])
	}
	return t.Proposal.ID
}

// TaskKinds lists the kinds that a task may have.
func TaskKinds() []string { return append(proposal.AllKinds(), string(render.Unexplained)) }

// Queue catches the projection up, and reads what needs a person.
func (s *Site) Queue(ctx context.Context) (q Queue, err error) {
	waiting, err := s.Desk.Queue(ctx)
	if err != nil {
		return q, err
	}
	began := time.Now()
	if q.Unexplained, err = s.Store.Unexplained(); err != nil {
		return q, err
	}
	gaps, covered := make(map[int64]ledger.Volume, len(q.Unexplained)), map[int64]bool{}
	for _, gap := range q.Unexplained {
		gaps[gap.Seq] = gap.Volume
	}
	for i := range waiting.Proposals {
		task, err := s.taskOf(&waiting.Proposals[i], gaps)
		if err != nil {
			return q, err
		}
		for _, seq := range task.Gaps {
			covered[seq] = true
		}
		q.Tasks = append(q.Tasks, task)
	}
	for _, gap := range q.Unexplained {
		if !covered[gap.Seq] {
			q.Tasks = append(q.Tasks, Task{Gaps: []int64{gap.Seq}, Volume: gap.Volume})
		}
	}
	slices.SortStableFunc(q.Tasks, func(a, b Task) int { return cmp.Compare(b.Volume, a.Volume) })
	q.Reading = waiting.Reading
	q.Took += time.Since(began)
	return q, nil
}

// StillOpen returns an earlier queue without what has been approved or reversed since, and without the proposals
// that are known to be settled. That takes far less than a new one, but has nothing that has come up meanwhile.
func (s *Site) StillOpen(q Queue, settled func(id string) bool) (Queue, error) {
	reversed, approved := map[int64]bool{}, map[string]bool{}
	err := s.Store.Since(q.Seq, func(e projection.Entry) error {
		approved[facts.Of(&e.Event, facts.Proposal)] = true
		if e.Reverses != nil {
			reversed[*e.Reverses] = true
		}
		return nil
	})
	q.Unexplained = slices.DeleteFunc(slices.Clone(q.Unexplained), func(gap projection.Unexplained) bool { return reversed[gap.Seq] })
	q.Tasks = slices.DeleteFunc(slices.Clone(q.Tasks), func(t Task) bool {
		p := t.Proposal
		if p != nil && (approved[p.ID] || settled(p.ID)) {
			return true
		}
		// The bridge's proposals go with their adjusts.
		return (p == nil || p.FromAdjusts()) && slices.ContainsFunc(t.Gaps, func(seq int64) bool { return reversed[seq] })
	})
	return q, err
}

// taskOf weighs a proposal, given the size of each unexplained adjust.
func (s *Site) taskOf(p *proposal.Proposal, gaps map[int64]ledger.Volume) (Task, error) {
	volume, err := s.movedBy(p)
	if err != nil {
		return Task{}, err
	}
	named := eventsNamed(p)
	// Once a part of a gap is explained, another adjust has the rest. The bridge's own drafts name that one already.
	if p.Kind == proposal.Proposed && slices.ContainsFunc(named, func(seq int64) bool { return gaps[seq] == 0 }) {
		item, err := s.Desk.Preview(*p)
		if err != nil {
			return Task{}, err
		}
		for _, effect := range item.Effects {
			named = append(named, effect.Replaces)
		}
	}
	task := Task{Proposal: p, Volume: volume}
	slices.Sort(named)
	for _, seq := range slices.Compact(named) {
		if gap, stands := gaps[seq]; stands {
			task.Gaps, task.Volume = append(task.Gaps, seq), max(task.Volume, gap)
		}
	}
	return task, nil
}

// eventsNamed returns the events that a proposal would explain or reverse.
func eventsNamed(p *proposal.Proposal) (seqs []int64) {
	if p.Draft == nil {
		return nil
	}
	for _, d := range append(slices.Clip(p.Lines), *p.Draft) {
		seqs = append(append(seqs, d.Explains...), d.Likely, d.Reverses)
	}
	return slices.DeleteFunc(seqs, func(seq int64) bool { return seq == 0 })
}

// movedBy returns the litres that a proposal or finding is about, or 0 if it names none.
func (s *Site) movedBy(p *proposal.Proposal) (total ledger.Volume, err error) {
	seq := p.Seq
	switch d := p.Draft; {
	case d != nil && d.Gone:
		for _, part := range d.Parts {
			total += part.Volume.Abs()
		}
		return total, nil
	case d != nil && d.Volume != 0:
		return d.Volume, nil
	case d != nil:
		seq = cmp.Or(d.Reverses, d.Covers, seq)
	case p.Operation != nil:
		return p.Operation.Volume.Abs(), nil
	}
	if seq == 0 || seq > s.Store.Head().Seq {
		return 0, nil
	}
	e, _, err := s.Store.Event(seq)
	return render.Words{}.Moved(&e), err
}

// Show returns a task with what approving it would do now or, for an adjust, with what the dip found.
func (s *Site) Show(t Task) (render.Task, error) {
	if t.Proposal != nil {
		item, err := s.Desk.Preview(*t.Proposal)
		return render.Task{Item: item, Volume: t.Volume}, err
	}
	e, _, err := s.Store.Event(t.Gaps[0])
	gap, way := facts.GapOf(&e), "short"
	if gap.Volume > 0 {
		way = "over"
	}
	shown := render.Task{Volume: t.Volume}
	shown.Finding = translate.Finding{
		ID: t.ID(), Kind: render.Unexplained, Time: e.EventTime, VesselID: gap.VesselID, Vessel: gap.Vessel, Seq: e.Seq,
		Message: fmt.Sprintf("%s was %s %s, and nothing says why.", gap.Vessel, s.Config.Unit.Amount(t.Volume), way),
	}
	return shown, err
}

// Counts sums the queue up.
func (q Queue) Counts() *render.Waiting {
	counts := &render.Waiting{Unexplained: len(q.Unexplained)}
	for _, gap := range q.Unexplained {
		counts.Volume += gap.Volume
		if gap.Over {
			counts.Surplus += gap.Volume
		} else {
			counts.Shortage += gap.Volume
		}
	}
	for _, t := range q.Tasks {
		if t.Proposal != nil && t.Proposal.Draft != nil {
			counts.Proposals++
		}
	}
	return counts
}
