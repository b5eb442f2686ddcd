package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/habits"
	"github.com/cellarledger/cellarledger/internal/render"
)

func (a *app) habitsCommand() *cobra.Command {
	var (
		formats formatFlags
		unit    unitFlag
	)
	cmd := &cobra.Command{
		Use:   "habits",
		Short: "Show where litres go unexplained, and how late work is entered",
		Long: `Show where capture is weak, by reason, vessel, operator and week.

SHORT and OVER are what readings found below and above the book without a known
cause, and EXPLAINED what they found with one. An entry is LATE if the app got it
more than a day after the work. A bridge that was stopped makes nobody late.
Without a period, it covers the whole ledger.`,
		Example: `  cellar habits
  cellar habits --period 2026-Q1 --by operator
  cellar habits --from 2026-09-01 --by week --csv`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	unit.addTo(cmd)
	addStretchFlags(cmd)
	by := addGroupingFlag(cmd, habits.Ways()...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withSite(func(s site) error {
			when, err := readStretch(cmd, s.config.Location)
			if err != nil {
				return err
			}
			q := habits.Question{From: when.from, AsOf: when.asOf, KnownAt: when.knownAt, Zone: s.config.Location}
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				report, err := habits.Ask(cmd.Context(), store, q)
				if err != nil {
					return err
				}
				return a.printHabits(a.output(s, formats.format()), report, by.value, unit.Unit)
			})
		})
	}
	return cmd
}

func (a *app) printHabits(out render.Output, report *habits.Report, by habits.By, unit render.Unit) error {
	switch {
	case report.Seq == 0:
		a.say(nothingKnownYet)
		return nil
	case by == "":
		return out.Habits(report, unit)
	case len(report.Groups[by]) == 0:
		a.say("There is nothing to show by %s for this period.", by)
	}
	return out.HabitsBy(report, by, unit)
}
