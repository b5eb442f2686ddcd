package query

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// mostNamed is how many open things of one sort a close names.
const mostNamed = 10

// OpenIn says what still needs a person in a period, with a line for each sort of thing.
func (s *Site) OpenIn(ctx context.Context, period dates.Span) (lines []string, err error) {
	queue, err := s.Queue(ctx)
	if err != nil {
		return nil, err
	}
	within := func(at time.Time) bool { return !at.Before(period.From) && at.Before(period.Until) }
	var gaps, proposals, findings []string
	var short, over ledger.Volume
	for _, gap := range queue.Unexplained {
		e, _, err := s.Store.Event(gap.Seq)
		if err != nil {
			return nil, err
		}
		if volume := facts.GapOf(&e).Volume; within(e.EventTime) {
			gaps, short, over = append(gaps, fmt.Sprint("event ", e.Seq)), short+max(-volume, 0), over+max(volume, 0)
		}
	}
	for _, task := range queue.Tasks {
		p := task.Proposal
		if p == nil || p.Kind == proposal.FiledPeriod {
			continue
		}
		at, err := s.dateOf(p)
		switch {
		case err != nil:
			return nil, err
		case !within(at):
		case p.Draft != nil:
			proposals = append(proposals, p.ID)
		default:
			findings = append(findings, fmt.Sprintf("%s (%s)", p.ID, p.Kind))
		}
	}
	add := func(names []string, thing, more string) {
		if len(names) == 0 {
			return
		}
		line := show.Count(len(names), thing) + more + ": " + strings.Join(names[:min(len(names), mostNamed)], ", ")
		if len(names) > mostNamed {
			line += fmt.Sprintf(" and %d more", len(names)-mostNamed)
		}
		lines = append(lines, line)
	}
	// A close records these lines, so they stay in litres until they are printed.
	add(gaps, "unexplained adjust", fmt.Sprintf(", %s short and %s over", units.Litres.Amount(short), units.Litres.Amount(over)))
	add(proposals, "proposal", "")
	add(findings, "finding", "")
	return lines, nil
}

// dateOf returns the time of the work that a proposal or finding is about, or else when it came up.
func (s *Site) dateOf(p *proposal.Proposal) (time.Time, error) {
	d := p.Draft
	if len(p.Lines) > 0 {
		d = &p.Lines[0]
	}
	if d != nil && !d.Time.IsZero() {
		return d.Time, nil
	}
	seq := append(eventsNamed(p), p.Seq)[0]
	if seq == 0 || seq > s.Store.Head().Seq {
		return p.Time, nil
	}
	e, _, err := s.Store.Event(seq)
	return e.EventTime, err
}
