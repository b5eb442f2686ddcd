package projection

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// A correction is a describe that changes what a lot's wine cannot change.
type correction struct {
	seq  int64
	lot  string
	life life
}

// correctionsAfter returns those that any of some filings did not count.
func (s *Store) correctionsAfter(filings []filing) (corrections []correction, err error) {
	first, last := filings[0].counted, filings[0].counted
	for _, filed := range filings {
		first, last = min(first, filed.counted), max(last, filed.counted)
	}
	described, err := s.DescribedSince(ledger.SubjectLot, first)
	if err != nil || len(described) == 0 {
		return nil, err
	}
	said, err := s.describesOf(ledger.SubjectLot, described, 0)
	var lots []string
	for _, lot := range slices.Sorted(maps.Keys(said)) {
		for i, d := range said[lot][1:] {
			if d.Seq > first && corrects(said[lot][i], d) {
				corrections, lots = append(corrections, correction{seq: d.Seq, lot: lot}), append(lots, lot)
			}
		}
	}
	if err != nil || len(lots) == 0 {
		return nil, err
	}
	lives, err := s.livesOf(lots, last)
	for i, c := range corrections {
		corrections[i].life = lives[c.lot]
	}
	return corrections, err
}

func corrects(before, after Description) bool {
	return slices.ContainsFunc(factsOf([]Description{before, after}), func(f fact) bool { return f.permanent && !f.same(before, after) })
}

// A life is a lot's time in the cellar: the [TimeText] of its first and last posting, and what is left of it.
type life struct {
	lot, first, last string
	left             ledger.Volume
}

func (l life) touches(period ledger.Closing) bool {
	return l.first != "" && l.first < TimeText(period.Until) && (l.last >= TimeText(period.From) || l.left != 0)
}

// knownLives keeps the last answer of [Store.livesOf], which takes a pass over all postings.
type knownLives struct {
	lots  string
	upTo  int64
	byLot map[string]life
}

// livesOf returns those of some lots, as they were known at an event.
func (s *Store) livesOf(lotIDs []string, upTo int64) (map[string]life, error) {
	lots := jsonList(lotIDs)
	return ask(s, func(f *file) (map[string]life, error) {
		if f.lives.lots == lots && f.lives.upTo == upTo {
			return f.lives.byLot, nil
		}
		scan := func(rows *sql.Rows, l *life) error { return rows.Scan(&l.lot, &l.first, &l.last, (*int64)(&l.left)) }
		lives, err := collect(f, scan, `SELECT lot_id, min(event_ts), max(event_ts), sum(ml) FROM postings
			WHERE lot_id IN (SELECT value FROM json_each(?)) AND seq <= ? GROUP BY lot_id`, lots, upTo)
		if err != nil {
			return nil, err
		}
		f.lives = knownLives{lots, upTo, map[string]life{}}
		for _, l := range lives {
			f.lives.byLot[l.lot] = l
		}
		return f.lives.byLot, nil
	})
}
