package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/sql"
)

var _ = declare(About{
	Command: "sql", Route: "/sql", Tool: "sql",
	Summary: "Ask the ledger anything, in read-only SQL",
	Help:    sqlHelp,
	Examples: `  cellar sql "SELECT vessel_id, SUM(signed_volume_l_20c) AS volume_l FROM cellar_movements
              WHERE event_ts <= :as_of GROUP BY vessel_id" --param as_of=2026-03-31
  cellar sql "SELECT * FROM cellar_movements WHERE lot = :lot ORDER BY seq" --param lot=GRE-25 --csv`,
	Use:      sqlHelp + fmt.Sprintf(" A query may take %s and %d MiB, and give %d rows.", servedLimits.Time, servedLimits.Bytes>>20, servedLimits.Rows),
	OwnUnits: true,
}, (*Site).sql, rows)

const sqlHelp = `Run one SELECT, in SQLite's dialect, over these views. It cannot change anything.

  cellar_movements       A row for each posting to a vessel, as in the lakehouse:
                         site, seq, line, event_id, kind, basis, reason, operator,
                         event_ts, recorded_ts, reverses, vessel_id, vessel, lot_id,
                         lot, signed_volume_l_20c, signed_volume_ml_20c
  cellar_postings        The postings to every account, such as loss:
                         seq, line, kind, event_ts, account, vessel_id, lot_id,
                         signed_volume_l_20c, signed_volume_ml_20c
  cellar_events          site, seq, event_id, kind, basis, reason, operator,
                         event_ts, recorded_ts, reverses, reversed_by
  cellar_vessels         vessel_id, vessel, class, capacity_l, removed
  cellar_lots            lot_id, lot, alcohol, removed
  cellar_lot_attributes  lot_id, lot, attribute, value

Times are text in UTC, such as 2026-03-31T21:59:59.999999Z. Give them as a param,
which takes a bare date for the end of that day in the site's time zone.`

// servedLimits hold for programs and agents, which cannot raise them.
var servedLimits = sql.Limits{Time: 30 * time.Second, Rows: 10_000, Bytes: 256 << 20}

type sqlParams struct {
	Query     string        `json:"query" arg:"QUERY" help:"one SELECT"`
	Param     []string      `json:"param,omitempty" value:"NAME=VALUE" help:"give :NAME in the query a date, a number or a text, as NAME=VALUE"`
	Timeout   time.Duration `json:"-" flag:"timeout" value:"DURATION" help:"give up after this long (default 1m)"`
	MaxRows   int           `json:"-" flag:"max-rows" value:"N" help:"give up if there are more rows than this (default 1000000)"`
	MaxMemory int64         `json:"-" flag:"max-memory" value:"MiB" help:"give up if the query needs more memory than this (default 1024)"`
	Paging
}

// selected has just the columns that a query names, whatever the display unit.
type selected struct{ table }

// Print implements [Answer].
func (a selected) Print(ctx context.Context, p Printer) error {
	p.Unit = units.Litres
	return a.table.Print(ctx, p)
}

func (s *Site) sql(ctx context.Context, p sqlParams) (t selected, err error) {
	q := sql.Query{SQL: p.Query, Limits: servedLimits}
	if q.Params, err = sql.ParseParams(p.Param, s.Config.Location); err != nil {
		return t, err
	}
	asOf, _ := q.Params["as_of"].(string)
	knownAt, _ := q.Params["known_at"].(string)
	if _, _, err := s.when(When{asOf, knownAt}); err != nil {
		return t, err
	}
	raise := func(string) string { return "" }
	if s.surface == Command {
		usual := sql.DefaultLimits
		q.Limits = sql.Limits{Time: cmp.Or(p.Timeout, usual.Time), Rows: cmp.Or(p.MaxRows, usual.Rows), Bytes: cmp.Or(min(p.MaxMemory, 1<<40)<<20, usual.Bytes)}
		raise = func(flag string) string { return ", or raise " + flag }
	}
	// A server runs one query at a time, so that all of them together keep to the limits of one.
	select {
	case s.sqlTurn <- struct{}{}:
		defer func() { <-s.sqlTurn }()
	case <-ctx.Done():
		return t, ctx.Err()
	}
	result, err := sql.Run(ctx, s.Store, q)
	switch {
	case errors.Is(err, sql.ErrTime):
		err = fmt.Errorf("%w, over %s: narrow it%s", err, q.Limits.Time, raise("--timeout"))
	case errors.Is(err, sql.ErrRows):
		err = fmt.Errorf("%w, over %d: add a LIMIT%s", err, q.Limits.Rows, raise("--max-rows"))
	case errors.Is(err, sql.ErrMemory):
		err = fmt.Errorf("%w, over %d MiB: narrow it%s", err, q.Limits.Bytes>>20, raise("--max-memory"))
	}
	return selected{table{result.Columns, result.Rows, "The query gives no rows."}}, err
}
