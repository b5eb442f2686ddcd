package projection

import (
	"database/sql"
	"math"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// Vessel is a vessel as the ledger last knew it.
type Vessel struct {
	ID, Name, Class string
	// Removed says that the source no longer lists it.
	Removed bool
}

// Holding is the volume of one lot in one vessel. Wine without a lot has no LotID.
type Holding struct {
	VesselID   string
	LotID, Lot string
	Volume     ledger.Volume
}

// Scope chooses the postings of a balance. The zero Scope takes all.
type Scope struct {
	VesselID string
	// AsOf is the last event time that counts, and KnownAt the last recorded time.
	AsOf, KnownAt *time.Time
	// UpToSeq is the last event that counts, unless it is 0.
	UpToSeq int64
}

// Vessels returns every vessel that the ledger has named, in the order of their ids.
func (s *Store) Vessels() ([]Vessel, error) {
	scan := func(rows *sql.Rows, v *Vessel) error { return rows.Scan(&v.ID, &v.Name, &v.Class, &v.Removed) }
	return ask(s, func(f *file) ([]Vessel, error) {
		return collect(f, scan, "SELECT id, name, class, removed FROM subjects WHERE type = 'vessel' ORDER BY id")
	})
}

// Holdings adds up the postings in scope, and leaves out what comes to zero.
// Lots have their current names.
func (s *Store) Holdings(scope Scope) ([]Holding, error) {
	scan := func(rows *sql.Rows, h *Holding) error { return rows.Scan(&h.VesselID, &h.LotID, &h.Lot, &h.Volume) }
	return ask(s, func(f *file) ([]Holding, error) {
		where, args := "seq <= ? AND event_us <= ? AND recorded_us <= ?", []any{s.upTo(scope.UpToSeq), limit(scope.AsOf), limit(scope.KnownAt)}
		if scope.VesselID != "" {
			where, args = where+" AND vessel_id = ?", append(args, scope.VesselID)
		}
		return collect(f, scan, `SELECT vessel_id, lot_id, coalesce(name, lot_id), total
			FROM (SELECT vessel_id, lot_id, sum(ml) AS total FROM postings WHERE `+where+` GROUP BY vessel_id, lot_id HAVING total != 0)
			LEFT JOIN subjects ON type = 'lot' AND id = lot_id`, args...)
	})
}

// Books returns the volume of each vessel that had a posting by event upTo, by id.
func (s *Store) Books(upTo int64) (map[string]ledger.Volume, error) {
	scan := func(rows *sql.Rows, h *Holding) error { return rows.Scan(&h.VesselID, &h.Volume) }
	sums, err := ask(s, func(f *file) ([]Holding, error) {
		return collect(f, scan, "SELECT vessel_id, sum(ml) FROM postings WHERE seq <= ? GROUP BY vessel_id", upTo)
	})
	if err != nil {
		return nil, err
	}
	books := make(map[string]ledger.Volume, len(sums))
	for _, sum := range sums {
		books[sum.VesselID] = sum.Volume
	}
	return books, nil
}

func limit(t *time.Time) int64 {
	if t == nil {
		return math.MaxInt64
	}
	return t.UnixMicro()
}
