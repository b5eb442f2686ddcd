package projection

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
)

// Views makes the views of docs/reference/sql.md on a connection to [Store.Share]'s file.
// Their names and columns are a promise, and the tables behind them are not.
//
// What a movement takes from its event is a subquery and not a join, so that a sum
// which needs none of it reads one table. The casts let a number equal its text.
var Views = `
CREATE TEMP VIEW cellar_events AS SELECT
	(SELECT site FROM position) AS site, seq, id AS event_id, kind, basis,
	CAST(nullif(reason, '') AS TEXT) AS reason, CAST(nullif(operator, '') AS TEXT) AS operator,
	` + timeTextSQL("event_us") + ` AS event_ts, ` + timeTextSQL("recorded_us") + ` AS recorded_ts,
	reverses, (SELECT reversed_by FROM reversals r WHERE r.seq = e.seq) AS reversed_by
FROM events e;

CREATE TEMP VIEW cellar_movements AS SELECT
	(SELECT site FROM position) AS site, seq, line,
	(SELECT event_id FROM cellar_events WHERE seq = p.seq) AS event_id, kind,
	(SELECT basis FROM cellar_events WHERE seq = p.seq) AS basis,
	(SELECT reason FROM cellar_events WHERE seq = p.seq) AS reason,
	(SELECT operator FROM cellar_events WHERE seq = p.seq) AS operator, event_ts,
	(SELECT recorded_ts FROM cellar_events WHERE seq = p.seq) AS recorded_ts,
	(SELECT reverses FROM cellar_events WHERE seq = p.seq) AS reverses,
	vessel_id, CAST(coalesce(nullif(vessel, ''), vessel_id) AS TEXT) AS vessel,
	CAST(nullif(lot_id, '') AS TEXT) AS lot_id, CAST(coalesce(nullif(lot, ''), nullif(lot_id, '')) AS TEXT) AS lot,
	ml / 1000.0 AS signed_volume_l_20c, ml AS signed_volume_ml_20c
FROM postings p;

CREATE TEMP VIEW cellar_postings AS
SELECT seq, line, kind, event_ts, CAST('vessel' AS TEXT) AS account, vessel_id, lot_id, signed_volume_l_20c, signed_volume_ml_20c FROM cellar_movements
UNION ALL
SELECT seq, line, kind, event_ts, account, CAST(NULL AS TEXT), CAST(NULL AS TEXT), ml / 1000.0, ml FROM outside CROSS JOIN cellar_events USING (seq);

CREATE TEMP VIEW cellar_vessels AS SELECT
	s.id AS vessel_id, s.name AS vessel, CAST(nullif(s.class, '') AS TEXT) AS class, capacity_ml / 1000.0 AS capacity_l, s.removed
FROM subjects s LEFT JOIN descriptions ON seq = described WHERE s.type = 'vessel';

CREATE TEMP VIEW cellar_lots AS SELECT s.id AS lot_id, s.name AS lot, alcohol, s.removed
FROM subjects s LEFT JOIN descriptions ON seq = described WHERE s.type = 'lot';

CREATE TEMP VIEW cellar_lot_attributes AS SELECT
	s.id AS lot_id, s.name AS lot, CAST(a.value ->> 'name' AS TEXT) AS attribute, CAST(a.value ->> 'value' AS TEXT) AS value
FROM subjects s CROSS JOIN descriptions ON seq = described CROSS JOIN json_each(attributes) a WHERE s.type = 'lot';
`

// timeTextSQL is [TimeText] in SQL, for a column of microseconds.
func timeTextSQL(column string) string {
	fraction := "((" + column + " % 1000000 + 1000000) % 1000000)"
	return "strftime('%Y-%m-%dT%H:%M:%S', (" + column + " - " + fraction + ") / 1000000, 'unixepoch') || format('.%06dZ', " + fraction + ")"
}

// Share calls use with a URI by which SQLite opens the projection read-only. It
// has at least the events up to the head. A temporary one is copied for that time.
func (s *Store) Share(use func(uri string) error) error {
	path, err := ask(s, func(f *file) (string, error) {
		if f.Moved() {
			return "", nil
		}
		return f.Path, nil
	})
	if err != nil {
		return err
	}
	if path == "" {
		folder, err := os.MkdirTemp("", "cellar-sql-")
		if err != nil {
			return fmt.Errorf("%w; let this user write to data_dir, or to the temporary folder", err)
		}
		defer os.RemoveAll(folder)
		path = filepath.Join(folder, "projection.db")
		if _, err := ask(s, func(f *file) (none struct{}, err error) { return none, f.Exec("VACUUM INTO ?", path) }); err != nil {
			return err
		}
	}
	return use(sqlitefile.URL(path, "mode=ro"))
}
