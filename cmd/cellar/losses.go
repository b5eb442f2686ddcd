package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/internal/render"
)

// These are views of the whole waterfall, where the other values of --by divide it.
const (
	lossesByStage   losses.By = "stage"
	lossesByCeiling losses.By = "ceiling"
)

func (a *app) lossesCommand() *cobra.Command {
	var (
		formats formatFlags
		unit    unitFlag
	)
	cmd := &cobra.Command{
		Use:   "losses",
		Short: "Show where wine was lost between receipt and bottle",
		Long: `Show the waterfall from the opening stock to the closing one: what came in, what
each stage lost, what readings found short or over, and what went out. Beside it
stand the legal ceilings of limits.jurisdiction, and a note that cites the events.

Gains are never set against losses, and reversed events count nowhere.
Without a period, it covers the whole ledger.`,
		Example: `  cellar losses --period 2026-03
  cellar losses --period 2025-08..2026-07 --by lot --unit hL
  cellar losses --class barrel --by month --csv
  cellar losses --period 2026 --known-at 2027-01-15 --by ceiling --json`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	unit.addTo(cmd)
	addStretchFlags(cmd)
	by := addGroupingFlag(cmd, append([]losses.By{lossesByStage, lossesByCeiling}, losses.Ways()...)...)
	by.value = lossesByStage
	cmd.Flags().String("lot", "", "count only the wine of this `LOT`")
	cmd.Flags().String("vessel", "", "count only the wine in this `VESSEL`")
	cmd.Flags().String("class", "", "count only the wine in vessels of this `CLASS`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withSite(func(s site) error {
			when, err := readStretch(cmd, s.config.Location)
			if err != nil {
				return err
			}
			q := losses.Question{From: when.from, AsOf: when.asOf, KnownAt: when.knownAt, Zone: s.config.Location, Limits: s.config.Limits}
			if by.value != lossesByStage && by.value != lossesByCeiling {
				q.By = by.value
			}
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				if err := chooseWine(cmd, store, &q); err != nil {
					return err
				}
				report, err := losses.Ask(cmd.Context(), store, q)
				if err != nil {
					return err
				}
				return a.printLosses(a.output(s, formats.format()), report, by.value, unit.Unit, q.Limits)
			})
		})
	}
	return cmd
}

func (a *app) printLosses(out render.Output, report *losses.Report, by losses.By, unit render.Unit, table limits.Table) error {
	if report.Seq == 0 {
		a.say(nothingKnownYet)
		return nil
	}
	var err error
	switch by {
	case lossesByStage:
		err = out.Waterfall(report, unit)
	case lossesByCeiling:
		err = out.Ceilings(report, unit)
	default:
		return out.LossParts(report, by, unit)
	}
	missed := len(report.Ceilings) == 0 && (by == lossesByCeiling || out.Format == render.Table)
	if missed && table.Jurisdiction == "" {
		a.say("To see legal ceilings, name yours in the configuration, as in `limits: {jurisdiction: de}`.")
	} else if missed && !report.Until.IsZero() {
		a.say("There are no built-in ceilings for %q. Give yours under limits.losses in the configuration.", table.Jurisdiction)
	}
	return err
}

const nothingKnownYet = "The ledger had recorded nothing by then. To ask what had happened by a date, use --as-of, not --known-at."
