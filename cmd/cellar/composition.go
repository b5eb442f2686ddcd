package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
)

type compositionFlags struct {
	formatFlags
	by     string
	claims bool
}

func (a *app) compositionCommand() *cobra.Command {
	var flags compositionFlags
	cmd := &cobra.Command{
		Use:   "composition VESSEL",
		Short: "Show what a vessel's wine is made of, and what its label may claim",
		Long: `Show a vessel's wine by the lots that it came into the cellar as, carried through
every blend, topping, split and relabel. The litres add up to the vessel's balance.
Wine that came without a lot, or that a reading found, is "unknown".

Label claims follow limits.jurisdiction in cellar.yaml. Without one, they are shown
for every jurisdiction that is built in.`,
		Example: `  cellar composition T12
  cellar composition T12 --by variety --as-of 2026-03-02
  cellar composition T12 --claims --json`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeVessel,
	}
	flags.addTo(cmd)
	addLineageScope(cmd)
	cmd.Flags().StringVar(&flags.by, "by", "lot", "add up by this `ATTRIBUTE` of the original lots, such as variety or vintage")
	cmd.Flags().BoolVar(&flags.claims, "claims", false, "print only the label claims")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.claims && cmd.Flags().Changed("by") {
			return usagef("--claims and --by do not go together: choose one")
		}
		return a.withLineage(cmd, func(l lineageSite) error {
			vessel, err := names.Vessel(l.store, args[0])
			if err != nil {
				return err
			}
			c, err := l.index.Composition(cmd.Context(), vessel.ID, l.scope)
			if err != nil {
				return err
			}
			if c.Volume == 0 {
				a.say("%s is empty.", vessel.Name)
			} else if c.Volume < 0 {
				a.say("The book of %s is below zero, so nothing is known of its wine. `cellar history` shows how that came about.", vessel.Name)
			}
			return a.printComposition(l, c, flags)
		})
	}
	return cmd
}

func (a *app) printComposition(l lineageSite, c lineage.Composition, flags compositionFlags) (err error) {
	out, claims := a.output(l.site, flags.format()), c.Claims(l.config.Limits)
	switch {
	case flags.claims:
		if len(claims) == 0 && c.Volume > 0 {
			a.say("No claim can be judged. That needs lots with a variety, vintage or area among their attributes, and a jurisdiction with labels.")
		}
		return out.Claims(claims)
	case strings.EqualFold(flags.by, "lot"):
		err = out.Composition(c)
	default:
		// Only an attribute that this wine lacks is worth reading every lot for.
		if !slices.ContainsFunc(c.By(flags.by), func(p lineage.Portion) bool { return p.Known }) {
			if _, err := l.valuesOf(flags.by); err != nil {
				return err
			}
		}
		err = out.CompositionBy(c, flags.by)
	}
	if err != nil || out.Format != render.Table || len(claims) == 0 {
		return err
	}
	fmt.Fprintln(a.stdout)
	return out.Claims(claims)
}
