package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/internal/server/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	agent := auth.User{Role: auth.Agent}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Give an AI agent the ledger's tools, on standard input and output",
		Long: `Serve MCP on standard input and output, for a client that starts this command. The
agent can read the ledger and propose corrections under --name. It cannot change a
volume or approve anything. It needs no source, and the bridge may be running or not.`,
		Example:           "  cellar mcp --config /srv/cellar/cellar.yaml --name assistant",
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVar(&agent.Name, "name", "agent", "the `NAME` under its proposals")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := auth.CheckName(agent.Name); err != nil {
			return usageError{err}
		}
		return a.withSite(func(s site) error {
			if holder, err := auth.Open(s.config.DataDir).Named(agent.Name); err != nil {
				return err
			} else if holder.Role != "" && holder.Role != auth.Agent {
				return usagef("%s has a token with the role %s: give the agent a --name of its own", holder.Name, holder.Role)
			}
			answering, err := query.Open(s.config, s.log, a.log)
			if err != nil {
				return err
			}
			defer answering.Close()
			return mcp.Serve(cmd.Context(), answering, agent, describeVersion(), os.Stdin, a.stdout)
		})
	}
	return cmd
}
