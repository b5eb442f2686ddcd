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

// FirstSteps returns the earliest posting to each of some lots.
func (s *Store) FirstSteps(lotIDs []string) ([]Step, error) {
	if len(lotIDs) == 0 {
		return nil, nil
	}
	return s.steps(`SELECT seq, min(event_ts), kind, vessel_id, lot_id, ml FROM postings
		WHERE seq <= ?1 AND lot_id IN (SELECT value FROM json_each(?2)) GROUP BY lot_id`, jsonList(lotIDs))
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
