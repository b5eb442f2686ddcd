package main

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/internal/render"
)

// groupings are what --by takes, besides the attributes of lots.
var groupings = []string{"vessel", "lot", "class"}

type balanceFlags struct {
	formatFlags
	unit    unitFlag
	by, lot string
}

func (a *app) balanceCommand() *cobra.Command {
	var flags balanceFlags
	cmd := &cobra.Command{
		Use:   "balance [VESSEL]",
		Short: "Show what the cellar holds, now or on any day",
		Long: `Show what each vessel holds, at 20 °C and under its current name. --by adds the
wine up by the lot that it is booked under, by its vessel's class, or by an
attribute of its lot. ` + "`cellar composition`" + ` looks through the blends instead.

--as-of counts what had happened by then, however late it was entered.
--known-at counts what the ledger had recorded by then.
A bare date is the end of that day in the site's time zone.`,
		Example: `  cellar balance
  cellar balance T12 --as-of 2026-03-02
  cellar balance --by variety --unit hL
  cellar balance --lot GRE-25
  cellar balance --as-of 2026-03-31 --known-at 2026-04-15 --csv`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeVessel,
	}
	flags.addTo(cmd)
	flags.unit.addTo(cmd)
	cmd.Flags().StringVar(&flags.by, "by", "vessel", "add up by vessel, lot, class, or an `ATTRIBUTE` of lots such as variety")
	cmd.Flags().StringVar(&flags.lot, "lot", "", "count only this `LOT`")
	cmd.Flags().String("as-of", "", "count events that happened up to this `DATE` or time")
	cmd.Flags().String("known-at", "", "count events that were recorded up to this `DATE` or time")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withSite(func(s site) (err error) {
			var q balances.Question
			if q.AsOf, err = timeFlag(cmd, "as-of", s.config.Location); err != nil {
				return err
			}
			if q.KnownAt, err = timeFlag(cmd, "known-at", s.config.Location); err != nil {
				return err
			}
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				if len(args) == 1 {
					vessel, err := names.Vessel(store, args[0])
					if err != nil {
						return err
					}
					q.VesselID = vessel.ID
				}
				if cmd.Flags().Changed("lot") {
					if q.LotID, err = names.Lot(store, flags.lot); err != nil {
						return err
					}
				}
				return a.printBalances(a.output(s, flags.format()), store, q, flags)
			})
		})
	}
	return cmd
}

func (a *app) printBalances(out render.Output, store *projection.Store, q balances.Question, flags balanceFlags) error {
	by, err := chosenGrouping(store, flags.by)
	if err != nil {
		return err
	}
	// Nearly all that a large answer allocates is kept until it is printed, so
	// collecting on the way is wasted work.
	defer debug.SetGCPercent(debug.SetGCPercent(2000))
	stock, err := balances.Ask(store, q)
	if err != nil {
		return err
	}
	filled := slices.ContainsFunc(stock.Books, func(b balances.Book) bool { return len(b.Holdings) > 0 })
	if !filled && (by != "vessel" || len(stock.Books) == 0) {
		a.say("There is no such wine on the book at that time.")
	}
	switch by {
	case "vessel":
		return out.Balances(stock.Books, flags.unit.Unit)
	case "lot":
		return out.BalancesByLot(stock.ByLot(), flags.unit.Unit)
	case "class":
		return out.BalancesByClass(stock.ByClass(), flags.unit.Unit)
	}
	groups, err := stock.ByAttribute(by)
	if err != nil {
		return err
	}
	return out.BalancesByAttribute(by, groups, flags.unit.Unit)
}

// chosenGrouping takes one of the groupings, or an attribute that a lot has ever had, in any case.
func chosenGrouping(store *projection.Store, typed string) (string, error) {
	if slices.Contains(groupings, strings.ToLower(typed)) {
		return strings.ToLower(typed), nil
	}
	attributes, err := store.LotAttributes()
	if err != nil || slices.ContainsFunc(attributes, func(name string) bool { return strings.EqualFold(name, typed) }) {
		return typed, err
	}
	hint := suggest.Hint(typed, slices.Concat(groupings, attributes))
	if len(attributes) == 0 && strings.HasPrefix(hint, "there are") {
		hint += ", and whatever you map under `attributes` of `lots` in cellar.yaml"
	}
	return "", usagef("--by %.60q is no way to add up, and no attribute of a lot; %s", typed, hint)
}
