package projection

import (
	"database/sql"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Step is what one standing event did to a vessel, or to one lot in it. It is read
// without the event, which may have hundreds of postings.
type Step struct {
	Seq      int64
	Time     time.Time
	Kind     ledger.Kind
	VesselID string
	LotID    string
	Volume   ledger.Volume
}

// standingPostings leaves out reversals, and what they had undone by event ?1.
const standingPostings = ` FROM postings p WHERE p.seq <= ?1 AND p.kind != 'reversal'
	AND NOT EXISTS (SELECT 1 FROM reversals r WHERE r.seq = p.seq AND reversed_by <= ?1) `

// VesselSteps returns a vessel's steps, over all its lots, by event time and then seq.
func (s *Store) VesselSteps(vesselID string) ([]Step, error) {
	return s.steps("SELECT seq, event_ts, kind, vessel_id, '', sum(ml)"+standingPostings+
		"AND vessel_id = ?2 GROUP BY seq ORDER BY event_ts, seq", vesselID)
}

// FirstSteps returns the earliest posting to each of some lots, by their ids. That takes a pass over all
// postings, which it makes some vessels at a time, so that other questions need not wait for it.
func (s *Store) FirstSteps(lotIDs []string) (map[string]Step, error) {
	firsts, lots := map[string]Step{}, jsonList(lotIDs)
	for after := ""; len(lotIDs) > 0; {
		vessels, err := s.vessels("SELECT id, name, class, removed FROM subjects WHERE type = 'vessel' AND id > ? ORDER BY id LIMIT ?", after, 8*pageEvents)
		if err != nil || len(vessels) == 0 {
			return firsts, err
		}
		last := vessels[len(vessels)-1].ID
		steps, err := s.steps(`SELECT seq, min(event_ts), kind, vessel_id, lot_id, ml FROM postings
			WHERE seq <= ?1 AND vessel_id > ?3 AND vessel_id <= ?4 AND +lot_id IN (SELECT value FROM json_each(?2)) GROUP BY lot_id`, lots, after, last)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			if first, known := firsts[step.LotID]; !known || step.Time.Before(first.Time) {
				firsts[step.LotID] = step
			}
		}
		after = last
	}
	return firsts, nil
}

func (s *Store) steps(query string, args ...any) ([]Step, error) {
	scan := func(rows *sql.Rows, step *Step) error {
		var stamp string
		err := rows.Scan(&step.Seq, &stamp, &step.Kind, &step.VesselID, &step.LotID, &step.Volume)
		if err == nil {
			step.Time, err = time.Parse(timeLayout, stamp)
		}
		return err
	}
	return ask(s, func(f *file) ([]Step, error) {
		return collect(f, scan, query, append([]any{s.head.Seq}, args...)...)
	})
}
