package query

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// EventsQuestion asks for the ledger from some event on.
type EventsQuestion struct {
	After int64 `json:"after,omitempty"`
	Limit int   `json:"limit,omitempty"`
}

// Events are in the ledger's order. The last one's seq leads to the next page.
type Events struct {
	Stamp
	Events []ledger.Event `json:"events"`
}

// mostPostings ends a page of large events early.
const mostPostings = 10_000

var errPageFull = errors.New("the page is full")

// Events reads the ledger.
func (s *Site) Events(ctx context.Context, q EventsQuestion) (a Events, err error) {
	limit, err := s.limit(q.Limit)
	if err != nil {
		return a, err
	}
	if a.Stamp, err = s.begin(ctx); err != nil {
		return a, err
	}
	if q.After < 0 || q.After > a.LedgerSeq {
		return a, mistake("after is %d, and the ledger ends at %d: give the seq of the last event that you have, or 0", q.After, a.LedgerSeq)
	}
	a.Events = []ledger.Event{}
	postings := 0
	err = s.Store.Since(q.After, func(e projection.Entry) error {
		a.Events, postings = append(a.Events, e.Event), postings+len(e.Postings)
		if len(a.Events) == limit || postings >= mostPostings || e.Seq >= a.LedgerSeq {
			return errPageFull
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return a, err
}

// EventQuestion asks for one event.
type EventQuestion struct {
	Seq int64 `json:"seq" jsonschema:"The event's seq, as other answers cite it"`
}

// Event is an event with its evidence.
type Event struct {
	ledger.Event
	ReversedBy *int64 `json:"reversed_by"`
	// PostingsOmitted counts those that a brief answer has no room for.
	PostingsOmitted int `json:"postings_omitted,omitempty"`
}

// Event gives one event.
func (s *Site) Event(ctx context.Context, q EventQuestion) (a Event, err error) {
	stamp, err := s.begin(ctx)
	if err != nil {
		return a, err
	}
	var reversedBy int64
	if a.Event, reversedBy, err = s.Store.Event(q.Seq); errors.Is(err, projection.ErrNoEvent) {
		return a, Missing(fmt.Sprintf("there is no event %d: the ledger ends at %d", q.Seq, stamp.LedgerSeq))
	}
	if reversedBy != 0 {
		a.ReversedBy = &reversedBy
	}
	if most, evidence := s.size.usual, &a.Evidence; s.size.note > 0 {
		a.PostingsOmitted, a.Postings = max(0, len(a.Postings)-most), a.Postings[:min(most, len(a.Postings))]
		evidence.RowsOmitted += int64(max(0, len(evidence.Rows)-most))
		evidence.Rows = evidence.Rows[:min(most, len(evidence.Rows))]
	}
	return a, err
}
