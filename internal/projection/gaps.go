package projection

import (
	"database/sql"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Gap is an unexplained adjust as its dip gave it, with the vessel's book before.
type Gap struct {
	ledger.Event
	Book ledger.Volume
}

// Gaps returns the latest so many that have not been reversed, in the ledger's order.
func (s *Store) Gaps(most int) ([]Gap, error) {
	scan := func(rows *sql.Rows, g *Gap) error {
		var adjust, dip []byte
		if err := rows.Scan(&adjust, &dip); err != nil {
			return err
		}
		observe, err := ledger.Decode(dip)
		if err == nil && observe.Reading != nil {
			g.Book = observe.Reading.Book
			g.Event, err = ledger.Decode(adjust)
		}
		return err
	}
	gaps, err := ask(s, func(f *file) ([]Gap, error) {
		return collect(f, scan, `SELECT a.data, dip.data FROM events a CROSS JOIN events dip ON dip.seq = a.seq - 1
			WHERE a.kind = 'adjust' AND a.basis = 'unexplained' AND a.seq <= ?1 AND dip.kind = 'observe'
				AND NOT EXISTS (SELECT 1 FROM reversals r WHERE r.seq = a.seq AND reversed_by <= ?1)
			ORDER BY a.seq DESC LIMIT ?2`, s.head.Seq, int64(most))
	})
	slices.Reverse(gaps)
	return gaps, err
}
