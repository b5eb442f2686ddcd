package main

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query"
)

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
	var names []cobra.Completion
	_ = silent.withLedger(ctx, nil, func(s *query.Site) error {
		vessels, err := s.Store.VesselsInOrder(s.Store.Head().Seq)
		for _, v := range vessels {
			if !v.Removed && show.Text(v.Name) == v.Name && strings.HasPrefix(strings.ToLower(v.Name), strings.ToLower(typed)) {
				names = append(names, v.Name)
			}
		}
		return err
	})
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
