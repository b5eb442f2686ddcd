package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/render"
)

func (a *app) historyCommand() *cobra.Command {
	var formats formatFlags
	cmd := &cobra.Command{
		Use:   "history VESSEL",
		Short: "Tell one vessel's story, with a running balance",
		Long: `Tell one vessel's story in the order in which things happened, with a running
balance. A late entry stands where it belongs, and a reading beside what the
book said when it was taken. ` + "`cellar why SEQ`" + ` shows the evidence for any line.`,
		Example:           "  cellar history T12",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeVessel,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withSite(func(s site) error {
				return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
					return printHistory(a.output(s, formats.format()), store, args[0])
				})
			})
		},
	}
	formats.addTo(cmd)
	return cmd
}

func printHistory(out render.Output, store *projection.Store, name string) error {
	vessel, err := names.Vessel(store, name)
	if err != nil {
		return err
	}
	entries, err := store.History(vessel.ID)
	if err != nil {
		return err
	}
	met := map[string]bool{}
	for _, entry := range entries {
		for _, p := range entry.Postings {
			met[p.VesselID] = true
		}
	}
	vessels, err := store.VesselsWith(slices.Collect(maps.Keys(met)))
	if err != nil {
		return err
	}
	return out.History(vessel, entries, vessels)
}
