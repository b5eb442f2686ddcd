package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/suggest"
)

// vesselCalled is findVessel among all vessels. It reads the others only to suggest some.
func vesselCalled(store *projection.Store, typed string) (projection.Vessel, error) {
	vessels, err := store.VesselsCalled(typed)
	if err == nil && len(vessels) == 0 {
		vessels, err = store.Vessels()
	}
	if err != nil {
		return projection.Vessel{}, err
	}
	return findVessel(vessels, typed)
}

// findVessel takes an id or a current name, in any case if that is clear. Of
// vessels that share a name, one that the source still lists comes first.
func findVessel(vessels []projection.Vessel, typed string) (projection.Vessel, error) {
	plain := func(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }
	for _, matches := range []func(projection.Vessel) bool{
		func(v projection.Vessel) bool { return v.ID == typed },
		func(v projection.Vessel) bool { return v.Name == typed && !v.Removed },
		func(v projection.Vessel) bool { return v.Name == typed },
		func(v projection.Vessel) bool { return strings.EqualFold(plain(v.Name), plain(typed)) && !v.Removed },
		func(v projection.Vessel) bool { return strings.EqualFold(plain(v.Name), plain(typed)) },
	} {
		var found projection.Vessel
		var ids []string
		for _, v := range vessels {
			if matches(v) {
				found, ids = v, append(ids, v.ID)
			}
		}
		if len(ids) == 1 {
			return found, nil
		} else if len(ids) > 1 {
			return projection.Vessel{}, usagef("%d vessels are called %q: give one of their ids, such as %s", len(ids), typed, strings.Join(ids[:min(len(ids), 20)], ", "))
		}
	}
	if near := suggest.Nearest(typed, vesselNames(vessels), 5); len(near) > 0 {
		return projection.Vessel{}, usagef("there is no vessel %q; the nearest names are %s", typed, strings.Join(near, ", "))
	}
	return projection.Vessel{}, usagef("there is no vessel %.100q; `cellar balance` lists them all", typed)
}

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
