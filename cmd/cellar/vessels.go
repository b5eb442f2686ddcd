package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
)

func vesselNames(vessels []projection.Vessel) []string {
	names := make([]string, len(vessels))
	for i, v := range vessels {
		names[i] = v.Name
	}
	return names
}

// sortVessels orders names as people do, with T2 before T12.
func sortVessels(vessels []projection.Vessel) {
	rank, keys := projection.NameOrder(), make(map[string]string, len(vessels))
	for _, v := range vessels {
		keys[v.ID] = string(rank(v.Name))
	}
	slices.SortFunc(vessels, func(a, b projection.Vessel) int {
		return cmp.Or(cmp.Compare(keys[a.ID], keys[b.ID]), cmp.Compare(a.ID, b.ID))
	})
}

// completeVessel offers the shell the names that begin with what was typed.
// Someone is waiting at a prompt, so it gives up soon, and in silence.
func (a *app) completeVessel(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 3*time.Second)
	defer cancel()
	silent := newApp(io.Discard, io.Discard)
	silent.configPath = a.configPath
	var vessels []projection.Vessel
	_ = silent.withSite(func(s site) error {
		return silent.withProjection(ctx, s, func(store *projection.Store) (err error) {
			vessels, err = store.Vessels()
			return err
		})
	})
	vessels = slices.DeleteFunc(vessels, func(v projection.Vessel) bool {
		return v.Removed || render.Text(v.Name) != v.Name || !strings.HasPrefix(strings.ToLower(v.Name), strings.ToLower(typed))
	})
	sortVessels(vessels)
	return slices.Compact(vesselNames(vessels)), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
