package movement

import (
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Movement is an event with postings, or all the parts of one that was split.
// It has the seq of the first part, and the postings of those that stand.
type Movement struct {
	ledger.Event
	// Undone are the postings of the parts that were reversed.
	Undone []ledger.Posting

	lastSeq int64
}

// Spans reports whether an event lies from the first part to the last.
func (m *Movement) Spans(seq int64) bool { return m.Seq <= seq && seq <= m.lastSeq }

// Each gives the standing movements that q chooses, by event time and then seq. At one
// time the opening balances come first, since one that a count replaced is booked after
// the work that draws on it. All is as the ledger knew it at q.UpToSeq: 0 gives none.
func Each(ctx context.Context, store *projection.Store, q projection.Query, each func(*Movement) error) error {
	if q.UpToSeq == 0 {
		return nil
	}
	times, err := store.OpeningTimes()
	if err != nil {
		return err
	}
	opening := func(m *Movement) error {
		if m.Kind != ledger.KindOpeningBalance {
			return nil
		}
		return each(m)
	}
	return bySeq(ctx, store, q, func(m *Movement) error {
		if at, due := slices.BinarySearch(times, m.EventTime.UnixMicro()); due {
			times = times[at+1:]
			moment := projection.Query{After: new(m.EventTime.Add(-time.Microsecond)), Until: &m.EventTime, UpToSeq: q.UpToSeq}
			if err := bySeq(ctx, store, moment, opening); err != nil {
				return err
			}
		}
		if m.Kind == ledger.KindOpeningBalance {
			return nil
		}
		return each(m)
	})
}

func bySeq(ctx context.Context, store *projection.Store, q projection.Query, each func(*Movement) error) error {
	q.Standing, q.Moving = true, true
	previous := &Movement{}
	return store.Each(q, func(entry projection.Entry) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if previous.Spans(entry.Seq) {
			return nil
		}
		m, err := Of(store, entry, q.UpToSeq)
		if err != nil {
			return err
		}
		previous = m
		return each(m)
	})
}

// Load returns the movement that an event belongs to, as the ledger knew it at upTo.
func Load(store *projection.Store, seq, upTo int64) (*Movement, error) {
	event, reversedBy, err := store.Event(seq)
	if err != nil {
		return nil, err
	}
	return Of(store, projection.Entry{Event: event, ReversedBy: reversedBy}, upTo)
}

// Of is [Load] for an event that is at hand.
func Of(store *projection.Store, entry projection.Entry, upTo int64) (*Movement, error) {
	before, err := otherParts(store, entry, -1, upTo)
	if err != nil {
		return nil, err
	}
	after, err := otherParts(store, entry, +1, upTo)
	if err != nil {
		return nil, err
	}
	slices.Reverse(before)
	parts := append(append(before, entry), after...)
	m := &Movement{Event: parts[0].Event, lastSeq: parts[len(parts)-1].Seq}
	m.Postings = nil
	for _, part := range parts {
		if part.ReversedBy != 0 && part.ReversedBy <= upTo {
			m.Undone = append(m.Undone, part.Postings...)
		} else {
			m.Postings = append(m.Postings, part.Postings...)
		}
	}
	return m, nil
}

// otherParts returns the parts of entry's group that lie in one direction from it,
// nearest first. A group that is booked again has reversals between its parts.
func otherParts(store *projection.Store, entry projection.Entry, step, upTo int64) ([]projection.Entry, error) {
	var parts []projection.Entry
	for seq := entry.Seq + step; entry.Group != "" && seq >= 1 && seq <= upTo; seq += step {
		event, reversedBy, err := store.Event(seq)
		if err != nil {
			return nil, err
		}
		if event.Kind == ledger.KindReversal {
			continue
		}
		if event.Group != entry.Group || event.Kind != entry.Kind || !event.EventTime.Equal(entry.EventTime) {
			break
		}
		parts = append(parts, projection.Entry{Event: event, ReversedBy: reversedBy})
	}
	return parts, nil
}
