package projection

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Unexplained is an adjust that has no reason, and the size of its gap.
type Unexplained struct {
	Seq    int64
	Volume ledger.Volume
	// Over says that more was found than the book had.
	Over bool
}

// Unexplained returns the unexplained adjusts that have not been reversed: the largest first, and then the oldest.
// What is left of a gap that was partly explained is among them. No event is decoded, so thousands take little time.
func (s *Store) Unexplained() ([]Unexplained, error) {
	scan := func(rows *sql.Rows, u *Unexplained) error { return rows.Scan(&u.Seq, &u.Volume, &u.Over) }
	var all []Unexplained
	head := s.Head().Seq
	for after := int64(0); ; after = all[len(all)-1].Seq {
		page, err := ask(s, func(f *file) ([]Unexplained, error) {
			return collect(f, scan, `SELECT a.seq, abs(coalesce(sum(o.ml), 0)), coalesce(sum(o.ml), 0) < 0 FROM events a LEFT JOIN outside o ON o.seq = a.seq
				WHERE a.kind = 'adjust' AND a.basis = 'unexplained' AND a.seq <= ?1 AND a.seq > ?2
					AND NOT EXISTS (SELECT 1 FROM reversals r WHERE r.seq = a.seq AND reversed_by <= ?1)
				GROUP BY a.seq ORDER BY a.seq LIMIT ?3`, head, after, pageEvents)
		})
		all = append(all, page...)
		if err != nil || len(page) < pageEvents {
			slices.SortFunc(all, func(a, b Unexplained) int { return cmp.Or(cmp.Compare(b.Volume, a.Volume), cmp.Compare(a.Seq, b.Seq)) })
			return all, err
		}
	}
}
