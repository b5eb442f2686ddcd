package projection

import "time"

// EarliestAfter returns the earliest event time among the events after seq that
// have postings, or nil if there are none. Before that time, the ledger says
// today what it said at seq.
func (s *Store) EarliestAfter(seq int64) (*time.Time, error) {
	found, err := ask(s, func(f *file) ([]int64, error) {
		return collect(f, scanNumber, `SELECT event_us FROM events INDEXED BY events_by_time
			WHERE +seq > ? AND +seq <= ? AND moving ORDER BY event_us LIMIT 1`, seq, s.head.Seq)
	})
	if len(found) == 0 {
		return nil, err
	}
	return new(time.UnixMicro(found[0]).UTC()), nil
}

// PostingTo returns the seq of each event that posts to any of some lots, in
// order. Reversals, and the events that they undid, are among them.
func (s *Store) PostingTo(lotIDs []string) ([]int64, error) {
	return ask(s, func(f *file) ([]int64, error) {
		return collect(f, scanNumber, `SELECT DISTINCT seq FROM postings
			WHERE lot_id IN (SELECT value FROM json_each(?)) AND seq <= ? ORDER BY seq`, jsonList(lotIDs), s.head.Seq)
	})
}

// OpeningTimes returns the event times that opening balances have, in microseconds and in order.
func (s *Store) OpeningTimes() ([]int64, error) {
	return ask(s, func(f *file) ([]int64, error) {
		return collect(f, scanNumber, "SELECT DISTINCT event_us FROM events INDEXED BY events_by_kind WHERE kind = 'opening_balance' ORDER BY 1")
	})
}
