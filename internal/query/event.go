package query

import (
	"context"
	"errors"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

var _ = declare(About{
	Command: "why", Route: "/events/{seq}", Tool: "event", Schema: "Event", NoCSV: true,
	Summary: "Show the evidence for an event",
	Help: `Show the evidence for an event: the source's rows before and after, the rule
that matched, the temperature used, and what it reverses or is reversed by.`,
	Examples: "  cellar why 26",
	Use:      "One event in full: its postings, the rows of the cellar app or of a count, the temperature used, and who proposed and approved it.",
}, (*Site).Event, replyEvent)

// EventParams choose one event.
type EventParams struct {
	Seq int64 `json:"seq" arg:"SEQ" help:"the event's seq, as other answers cite it"`
}

// Event is an event with its evidence.
type Event struct{ projection.Entry }

// Event gives one event.
func (s *Site) Event(_ context.Context, p EventParams) (Event, error) {
	e, err := s.event(p.Seq)
	return Event{e}, err
}

func (s *Site) event(seq int64) (e projection.Entry, err error) {
	e.Event, e.ReversedBy, err = s.Store.Event(seq)
	if errors.Is(err, projection.ErrNoEvent) {
		return e, mistake.Missing("there is no event %d: the ledger ends at %d", seq, s.Store.Head().Seq)
	}
	return e, err
}

// Print implements [Answer].
func (a Event) Print(_ context.Context, p Printer) error { return p.Why(a.Entry) }

type eventReply struct {
	cutEvent
	ReversedBy *int64 `json:"reversed_by"`
}

type cutEvent struct {
	ledger.Event
	PostingsOmitted int `json:"postings_omitted,omitempty" jsonschema:"Those that an agent's answer has no room for."`
}

// cut leaves an agent a page of an event's postings, and so many rows of its evidence.
func (s *Site) cut(e ledger.Event, rows int) cutEvent {
	if s.surface != Agent {
		return cutEvent{Event: e}
	}
	omitted := max(0, len(e.Postings)-usualAgentLines)
	e.Postings = e.Postings[:len(e.Postings)-omitted]
	rows = min(rows, len(e.Evidence.Rows))
	e.Evidence.RowsOmitted += int64(len(e.Evidence.Rows) - rows)
	e.Evidence.Rows = e.Evidence.Rows[:rows]
	return cutEvent{e, omitted}
}

func replyEvent(_ context.Context, s *Site, _ EventParams, a Event) (eventReply, error) {
	r := eventReply{cutEvent: s.cut(a.Event, usualAgentLines)}
	if a.ReversedBy != 0 {
		r.ReversedBy = &a.ReversedBy
	}
	return r, nil
}
