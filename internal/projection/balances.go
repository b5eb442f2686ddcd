package projection

import (
	"database/sql"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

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

// Holdings adds up the postings in scope, and leaves out what comes to zero. They
// come in the order of their vessels' and lots' ids, and lots have their current names.
func (s *Store) Holdings(scope Scope) ([]Holding, error) {
	return ask(s, func(f *file) (holdings []Holding, err error) {
		err = f.steady(func() error {
			upTo, err := f.known(s.upTo(scope.UpToSeq), scope.KnownAt)
			if err != nil {
				return err
			}
			var sums []change
			if scope.VesselID == "" {
				sums, err = f.cellarAt(limit(scope.AsOf), upTo)
			} else {
				sums, err = f.vesselAt(scope.VesselID, limit(scope.AsOf), upTo)
			}
			if err == nil {
				holdings, err = f.nameLots(sums)
			}
			return err
		})
		return holdings, err
	})
}

// vesselAt needs no snapshot, as one vessel's postings are few and lie together.
func (f *file) vesselAt(id string, asOf, upTo int64) ([]change, error) {
	scan := func(rows *sql.Rows, c *change) error { return rows.Scan(&c.vesselID, &c.lotID, &c.ml) }
	return collect(f, scan, `SELECT vessel_id, lot_id, sum(ml) AS total FROM postings
		WHERE vessel_id = ? AND event_ts <= ? AND seq <= ? GROUP BY lot_id HAVING total != 0 ORDER BY lot_id`, id, TimeText(time.UnixMicro(asOf)), upTo)
}

func (f *file) nameLots(sums []change) ([]Holding, error) {
	// Barrels that follow each other mostly have one lot, which saves looking it up.
	names := map[string]string{}
	for i, sum := range sums {
		if i == 0 || sum.lotID != sums[i-1].lotID {
			names[sum.lotID] = sum.lotID
		}
	}
	scan := func(rows *sql.Rows, h *Holding) error { return rows.Scan(&h.LotID, &h.Lot) }
	lots, err := collect(f, scan, "SELECT s.id, name FROM json_each(?) CROSS JOIN subjects s INDEXED BY lot_names ON s.type = 'lot' AND s.id = value", jsonList(slices.Sorted(maps.Keys(names))))
	if err != nil {
		return nil, err
	}
	for _, lot := range lots {
		names[lot.LotID] = lot.Lot
	}
	holdings, name := make([]Holding, len(sums)), ""
	for i, sum := range sums {
		if i == 0 || sum.lotID != sums[i-1].lotID {
			name = names[sum.lotID]
		}
		holdings[i] = Holding{sum.vesselID, sum.lotID, name, ledger.Volume(sum.ml)}
	}
	return holdings, nil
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
