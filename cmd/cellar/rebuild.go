package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/site"
)

func (a *app) rebuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Make the snapshots and indexes again from the log",
		Long: `Make the projection, with its daily snapshots, again from the log. The ledger is
only read. The old projection answers until the new one is whole, so the bridge and
other commands may be running. Compositions are worked out again when next asked for.

Late events and reversals need no rebuild. Run it if ` + "`cellar verify`" + ` says so.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withSite(func(s *site.Site) error {
				if status, err := s.Log.Status(cmd.Context()); err != nil {
					return err
				} else if status.Head.Seq == 0 {
					a.sayEmpty(s)
					return nil
				}
				path := s.Config.ProjectionPath()
				head, err := projection.Rebuild(cmd.Context(), path, s.Log)
				if err != nil {
					return pointToVerify(err)
				}
				if err := projection.Remove(lineage.Path(path)); err != nil {
					return fmt.Errorf("%w; stop the other cellar commands, and try again", err)
				}
				_, err = fmt.Fprintf(a.stdout, "Rebuilt %s from %s.\n", show.Text(path), show.Count(head.Seq, "event"))
				return err
			})
		},
	}
}
