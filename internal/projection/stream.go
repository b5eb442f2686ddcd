package projection

import (
	"cmp"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/ledger"
)

// pageEvents is how many events a stream reads at a time. Between pages it holds
// no lock and no transaction, so its caller may take long and ask the Store more.
const pageEvents = 256

// Query chooses events. The zero Query takes all.
type Query struct {
	// After and Until bound the event time: later than After, and no later than Until.
	After, Until *time.Time
	// UpToSeq, unless it is 0, and KnownAt turn the ledger back to that event and
	// that recorded time. An [Entry] then knows of no later reversal.
	UpToSeq int64
	KnownAt *time.Time
	// Standing leaves out reversals, and the events that they undid.
	Standing bool
	// Moving leaves out events without postings.
	Moving bool
}

// chosenEvents takes a [Query]'s Until, last event, Standing and Moving as its third to sixth parameters.
const chosenEvents = ` FROM events e INDEXED BY events_by_time
	LEFT JOIN reversals r ON r.seq = e.seq AND reversed_by <= ?4
	WHERE event_us <= ?3 AND +e.seq <= ?4 AND NOT (?5 AND (kind = 'reversal' OR reversed_by IS NOT NULL)) AND (moving OR NOT ?6) AND `

// Each gives the chosen events by event time and then seq, and stops at the
// first error of each, which may call the Store.
func (s *Store) Each(q Query, each func(Entry) error) error {
	known, err := ask(s, func(f *file) (int64, error) { return f.known(s.upTo(q.UpToSeq), q.KnownAt) })
	if err != nil {
		return err
	}
	// The next page begins after this time and seq. The rest of that moment is
	// asked for apart, or SQLite would go through all of it for every page.
	at, seq := int64(math.MinInt64), int64(math.MaxInt64)
	if q.After != nil {
		at = q.After.UnixMicro()
	}
	const chosen = "SELECT e.seq, crc, data, coalesce(reversed_by, 0)" + chosenEvents
	return s.stream(each, func(f *file, last *Entry) ([]Entry, error) {
		if last != nil {
			at, seq = last.EventTime.UnixMicro(), last.Seq
		}
		fill := func(page []Entry, where string) ([]Entry, error) {
			return collectAfter(page, f, scanEntry, chosen+where+" ORDER BY event_us, e.seq LIMIT ?7",
				at, seq, limit(q.Until), known, q.Standing, q.Moving, pageEvents-len(page))
		}
		page, err := fill(make([]Entry, 0, pageEvents), "event_us = ?1 AND e.seq > ?2")
		if err != nil {
			return nil, err
		}
		return fill(page, "event_us > ?1")
	})
}

// Earliest returns the event time of the first that [Store.Each] would give, or the zero time.
func (s *Store) Earliest(q Query) (time.Time, error) {
	after := int64(math.MinInt64)
	if q.After != nil {
		after = q.After.UnixMicro()
	}
	first, err := ask(s, func(f *file) ([]int64, error) {
		known, err := f.known(s.upTo(q.UpToSeq), q.KnownAt)
		if err != nil {
			return nil, err
		}
		return collect(f, scanNumber, "SELECT event_us"+chosenEvents+"event_us > ?1 ORDER BY event_us LIMIT ?2", after, 1, limit(q.Until), known, q.Standing, q.Moving)
	})
	if len(first) == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(first[0]).UTC(), err
}

// Since gives the events after seq, in the ledger's order, as [Store.Each] does.
func (s *Store) Since(seq int64, each func(Entry) error) error {
	head := s.Head().Seq
	return s.stream(each, func(f *file, last *Entry) ([]Entry, error) {
		if last != nil {
			seq = last.Seq
		}
		return collect(f, scanEntry, `SELECT e.seq, crc, data, coalesce(reversed_by, 0) FROM events e
			LEFT JOIN reversals r ON r.seq = e.seq AND reversed_by <= ?2
			WHERE e.seq > ?1 AND e.seq <= ?2 ORDER BY e.seq LIMIT ?3`, seq, head, pageEvents)
	})
}

// OfKind returns all events of a rare kind, such as close, in the ledger's order.
func (s *Store) OfKind(kind ledger.Kind) ([]Entry, error) {
	return ask(s, func(f *file) ([]Entry, error) {
		return collect(f, scanEntry, `SELECT e.seq, crc, data, coalesce(reversed_by, 0) FROM events e
			LEFT JOIN reversals r ON r.seq = e.seq AND reversed_by <= ?2
			WHERE kind = ?1 AND e.seq <= ?2 ORDER BY e.seq`, string(kind), s.head.Seq)
	})
}

// stream gives the entries of page after page. Each page follows last, which is nil for the first,
// and is read while the one before is given.
func (s *Store) stream(each func(Entry) error, page func(f *file, last *Entry) ([]Entry, error)) error {
	var next []Entry
	read := func(last *Entry) (err error) {
		next, err = ask(s, func(f *file) ([]Entry, error) { return page(f, last) })
		return err
	}
	err := read(nil)
	for err == nil && len(next) > 0 {
		entries := next
		next = nil
		var ahead errgroup.Group
		if len(entries) == pageEvents {
			ahead.Go(func() error { return read(&entries[pageEvents-1]) })
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			err = each(entries[i])
		}
		err = cmp.Or(err, ahead.Wait())
	}
	return err
}

// SeqAt returns the last event that had been recorded by a time, or 0 if none had. For nil it is the head.
func (s *Store) SeqAt(recorded *time.Time) (int64, error) {
	return ask(s, func(f *file) (int64, error) { return f.known(s.head.Seq, recorded) })
}

// known returns the last event up to upTo that had been recorded by a time, if
// one is given. Recorded times never go backwards, so it can search by halves.
func (f *file) known(upTo int64, at *time.Time) (int64, error) {
	if at == nil {
		return upTo, nil
	}
	low, high := int64(0), upTo
	for low < high {
		middle := (low + high + 1) / 2
		recorded, err := collect(f, scanNumber, "SELECT recorded_us FROM events WHERE seq = ?", middle)
		switch {
		case err != nil:
			return 0, err
		case len(recorded) == 0:
			return 0, errDamaged
		case recorded[0] <= at.UnixMicro():
			low = middle
		default:
			high = middle - 1
		}
	}
	return low, nil
}
