package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
)

func (a *app) balanceCommand() *cobra.Command {
	var formats formatFlags
	cmd := &cobra.Command{
		Use:   "balance [VESSEL]",
		Short: "Show what each vessel holds, now or on any day",
		Long: `Show what each vessel holds, in litres at 20 °C and under its current name.

--as-of counts what had happened by then, however late it was entered.
--known-at counts what the ledger had recorded by then.
A bare date is the end of that day in the site's time zone.`,
		Example: `  cellar balance
  cellar balance T12 --as-of 2026-03-02
  cellar balance --as-of 2026-03-31 --known-at 2026-04-15 --csv`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeVessel,
	}
	formats.addTo(cmd)
	cmd.Flags().String("as-of", "", "count events that happened up to this `DATE` or time")
	cmd.Flags().String("known-at", "", "count events that were recorded up to this `DATE` or time")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withSite(func(s site) (err error) {
			var scope projection.Scope
			if scope.AsOf, err = timeFlag(cmd, "as-of", s.config.Location); err != nil {
				return err
			}
			if scope.KnownAt, err = timeFlag(cmd, "known-at", s.config.Location); err != nil {
				return err
			}
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				if len(args) == 1 {
					return printBalance(a.output(s, formats.format()), store, scope, args[0])
				}
				return printBalances(a.output(s, formats.format()), store, scope)
			})
		})
	}
	return cmd
}

func printBalance(out render.Output, store *projection.Store, scope projection.Scope, name string) error {
	vessels, err := store.Vessels()
	if err != nil {
		return err
	}
	vessel, err := findVessel(vessels, name)
	if err != nil {
		return err
	}
	scope.VesselID = vessel.ID
	holdings, err := store.Holdings(scope)
	if err != nil {
		return err
	}
	return out.Balances([]projection.Vessel{vessel}, holdings)
}

// printBalances leaves out only the vessels that are both removed and empty.
func printBalances(out render.Output, store *projection.Store, scope projection.Scope) error {
	vessels, err := store.Vessels()
	if err != nil {
		return err
	}
	holdings, err := store.Holdings(scope)
	if err != nil {
		return err
	}
	filled := map[string]bool{}
	for _, h := range holdings {
		filled[h.VesselID] = true
	}
	vessels = slices.DeleteFunc(vessels, func(v projection.Vessel) bool { return v.Removed && !filled[v.ID] })
	sortVessels(vessels)
	return out.Balances(vessels, holdings)
}
