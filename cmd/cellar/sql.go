package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/sql"
	"github.com/cellarledger/cellarledger/internal/render"
)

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

Times are text in UTC, such as 2026-03-31T21:59:59.999999Z. Give them with --param,
which takes a bare date for the end of that day in the site's time zone.`

func (a *app) sqlCommand() *cobra.Command {
	var (
		formats   formatFlags
		pairs     []string
		mebibytes int64
		q         sql.Query
	)
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Ask the ledger anything, in read-only SQL",
		Long:  sqlHelp,
		Example: `  cellar sql "SELECT vessel_id, SUM(signed_volume_l_20c) AS volume_l FROM cellar_movements
              WHERE event_ts <= :as_of GROUP BY vessel_id" --param as_of=2026-03-31
  cellar sql "SELECT * FROM cellar_movements WHERE lot = :lot ORDER BY seq" --param lot=GRE-25 --csv`,
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	cmd.Flags().StringArrayVar(&pairs, "param", nil, "give :NAME a date, a number or a text, as `NAME=VALUE`")
	cmd.Flags().DurationVar(&q.Limits.Time, "timeout", sql.DefaultLimits.Time, "give up after this `DURATION`")
	cmd.Flags().IntVar(&q.Limits.Rows, "max-rows", sql.DefaultLimits.Rows, "give up if there are more than `N` rows")
	cmd.Flags().Int64Var(&mebibytes, "max-memory", sql.DefaultLimits.Bytes>>20, "give up if the query needs more than this many `MiB`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if q.Limits.Time <= 0 || q.Limits.Rows <= 0 || mebibytes <= 0 {
			return usagef("--timeout, --max-rows and --max-memory must be above zero: a query always has limits")
		}
		q.SQL, q.Limits.Bytes = args[0], min(mebibytes, 1<<40)<<20
		if err := sql.Check(q.SQL); err != nil {
			return usageError{err}
		}
		return a.withSite(func(s site) (err error) {
			if q.Params, err = sql.ParseParams(pairs, s.config.Location); err != nil {
				return usageError{err}
			}
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				result, err := sql.Run(cmd.Context(), store, q)
				if err != nil {
					return explainQuery(err, q.Limits)
				}
				if len(result.Rows) == 0 && formats.format() == render.Table {
					a.say("The query gives no rows.")
				}
				return a.output(s, formats.format()).Rows(result.Columns, result.Rows)
			})
		})
	}
	return cmd
}

func explainQuery(err error, limits sql.Limits) error {
	switch _, mistaken := errors.AsType[sql.Mistake](err); {
	case mistaken:
		return usageError{err}
	case errors.Is(err, sql.ErrTime):
		return fmt.Errorf("%w, over %s: narrow it, or raise --timeout", err, limits.Time)
	case errors.Is(err, sql.ErrRows):
		return fmt.Errorf("%w, over %d: add a LIMIT, or raise --max-rows", err, limits.Rows)
	case errors.Is(err, sql.ErrMemory):
		return fmt.Errorf("%w, over %d MiB: narrow it, or raise --max-memory", err, limits.Bytes>>20)
	}
	return err
}
