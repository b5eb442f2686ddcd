package projection

import (
	"database/sql"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
)

// Gap is an adjust that a dip gave, or what a correction has left of one.
type Gap struct {
	ledger.Event
	// Dip is the reading that gave it, and DipSeq that reading's event.
	Dip    ledger.Reading
	DipSeq int64
	// LeftOver says that no dip gave it: it is what a correction has left of a movement.
	LeftOver bool
}

// Gaps returns those of the latest so many adjusts that a dip gave and that have not been
// reversed, in the ledger's order. One with a note may be a job's too, but not one that
// a person has explained.
func (s *Store) Gaps(most int) ([]Gap, error) {
	scan := func(rows *sql.Rows, g *Gap) error {
		var adjust, dip []byte
		err := rows.Scan(&adjust, &dip)
		if err != nil {
			return err
		}
		g.Event, err = ledger.Decode(adjust)
		if err != nil || dip == nil {
			return err
		}
		observe, err := ledger.Decode(dip)
		g.takeDip(&observe)
		return err
	}
	var gaps []Gap
	head := s.Head().Seq
	for upTo := head; len(gaps) < most; upTo = gaps[len(gaps)-1].Seq - 1 {
		page, err := ask(s, func(f *file) ([]Gap, error) {
			return collect(f, scan, `SELECT a.data, dip.data FROM events a LEFT JOIN events dip ON dip.seq = a.seq - 1 AND dip.kind = 'observe'
				WHERE a.kind = 'adjust' AND (a.basis = 'unexplained' OR dip.seq IS NOT NULL) AND a.seq <= ?2
					AND NOT EXISTS (SELECT 1 FROM reversals r WHERE r.seq = a.seq AND reversed_by <= ?1)
				ORDER BY a.seq DESC LIMIT ?3`, head, upTo, min(pageEvents, most-len(gaps)))
		})
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, page...)
		if len(page) < pageEvents {
			break
		}
	}
	for i := range gaps {
		if err := s.traceDip(&gaps[i]); err != nil {
			return nil, err
		}
	}
	slices.Reverse(gaps)
	return slices.DeleteFunc(gaps, func(g Gap) bool { return g.DipSeq == 0 && !g.LeftOver }), nil
}

func (g *Gap) takeDip(observe *ledger.Event) {
	if observe.Reading != nil && len(g.Postings) > 0 && observe.Reading.VesselID == g.Postings[0].VesselID {
		g.Dip, g.DipSeq = *observe.Reading, observe.Seq
	}
}

// traceDip finds the dip of a gap that has taken the place of earlier adjusts.
func (s *Store) traceDip(g *Gap) error {
	first := g.Event
	for {
		if facts.Of(&first, facts.Supersedes) != "" {
			g.LeftOver, g.DipSeq = true, 0
			return nil
		}
		seq, _ := strconv.ParseInt(facts.Of(&first, facts.Replaces), 10, 64)
		if seq < 2 || seq >= first.Seq {
			break
		}
		replaced, _, err := s.Event(seq)
		if err != nil {
			return err
		}
		first = replaced
	}
	if first.Seq == g.Seq {
		return nil
	}
	observe, _, err := s.Event(first.Seq - 1)
	g.takeDip(&observe)
	return err
}
