package projection

import (
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
)

// Late is the work that has landed in a period since it was last filed.
type Late struct {
	Period string
	// Seqs are in order, and there is at least one.
	Seqs []int64
}

// A filing is a period's last close, with the last event that it counted.
type filing struct {
	ledger.Closing
	counted int64
}

// LateWork returns the filed periods that have any. A reading changes no figure of a return, and does not count.
// A correction of a lot's variety, vintage or area lands in each period in which the cellar had that lot.
func (s *Store) LateWork() (late []Late, err error) {
	filings, err := s.filings()
	if err != nil || len(filings) == 0 {
		return nil, err
	}
	corrections, err := s.correctionsAfter(filings)
	if err != nil {
		return nil, err
	}
	for _, filed := range filings {
		seqs, err := ask(s, func(f *file) ([]int64, error) {
			return collect(f, scanNumber, `SELECT seq FROM events INDEXED BY events_by_time
				WHERE event_us >= ? AND event_us < ? AND +seq > ? AND +seq <= ? AND (moving OR kind = 'describe')`,
				filed.From.UnixMicro(), filed.Until.UnixMicro(), filed.counted, s.head.Seq)
		})
		if err != nil {
			return nil, err
		}
		for _, c := range corrections {
			if c.seq > filed.counted && c.life.touches(filed.Closing) {
				seqs = append(seqs, c.seq)
			}
		}
		if len(seqs) > 0 {
			slices.Sort(seqs)
			late = append(late, Late{filed.Period, slices.Compact(seqs)})
		}
	}
	return late, nil
}

// filings returns them in the ledger's order.
func (s *Store) filings() (filings []filing, err error) {
	closes, err := s.OfKind(ledger.KindClose)
	seen := map[string]bool{ledger.PeriodOpening: true}
	for _, c := range slices.Backward(closes) {
		if seen[c.Closing.Period] {
			continue
		}
		seen[c.Closing.Period] = true
		counted, err := strconv.ParseInt(facts.Of(&c.Event, facts.Stamp), 10, 64)
		if err != nil {
			counted = c.Seq
		}
		filings = append(filings, filing{*c.Closing, counted})
	}
	slices.Reverse(filings)
	return filings, err
}
