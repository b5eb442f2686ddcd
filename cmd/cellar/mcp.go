package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/internal/server/mcp"
	"github.com/cellarledger/cellarledger/internal/site"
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
			return mistake.Wrong("%w", err)
		}
		return a.withSite(func(s *site.Site) error {
			if holder, err := auth.Open(s.Config.DataDir).Named(agent.Name); err != nil {
				return err
			} else if holder.Role != "" && holder.Role != auth.Agent {
				return mistake.Wrong("%s has a token with the role %s: give the agent a --name of its own", holder.Name, holder.Role)
			}
			asked := query.New(s, query.Agent)
			defer asked.Close()
			if err := asked.Open(); err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), asked, agent, describeVersion(), os.Stdin, a.stdout)
		})
	}
	return cmd
}
