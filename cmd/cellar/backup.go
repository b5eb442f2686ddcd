package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/bridge/backup"
	"github.com/cellarledger/cellarledger/internal/site"
)

func (a *app) backupCommand() *cobra.Command {
	var move bool
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the ledger and its writer's state into a new file",
		Long: `Copy the ledger and all that its writer remembers, as of one commit, into a new
file, and check the hash chain on the way. The bridge may be running. cellar.yaml
and the API's tokens are not in the file.

--move is for going on in another log. It stops the bridge and seals this log, so
that the file has its last commit and nothing is ever written here again.`,
		Example: `  cellar backup "/mnt/backups/hillside-$(date +%F).backup"
  cellar backup --move hillside.backup`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			take := backup.Take
			if move {
				take = backup.Move
			}
			return a.withSite(func(s *site.Site) error {
				m, err := take(cmd.Context(), s.Log, args[0])
				if err != nil {
					return pointToVerify(err)
				}
				for _, offset := range m.LeftOut {
					a.log.Warn("left out a record that is not the ledger's; the hash chain is whole without it", "offset", offset)
				}
				a.say("%s has %s of %s, up to the hash %s.", args[0], show.Count(m.Head.Seq, "event"), m.Site, m.Head.Hash)
				if move {
					a.say("%s is sealed. Name the new log in %s, then run `cellar restore` and `cellar run`.", s.Config.LogName(), a.configPath)
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&move, "move", false, "stop the bridge and seal this log for good, in order to restore into another")
	return cmd
}
