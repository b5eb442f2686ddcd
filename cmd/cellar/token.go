package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Create, list and revoke the tokens for the web page, the API and MCP",
		Long: `Create, list and revoke tokens. Each has a name, which goes under all that it
proposes or decides, and a role:

  viewer     reads
  agent      also proposes
  approver   also approves, rejects, reverses and explains

Only their hashes are kept, in data_dir. A change counts at once in a running server.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenListCommand(), a.tokenRevokeCommand())
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var role string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token, and print it",
		Example: `  cellar token create mara --role approver
  cellar token create assistant --role agent`,
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withTokens(func(_ *config.Config, tokens *auth.Tokens) error {
				secret, err := tokens.Create(args[0], auth.Role(role))
				if err != nil {
					return err
				}
				a.say("This is the token of %s, with the role %s. It cannot be shown again.", args[0], role)
				_, err = fmt.Fprintln(a.stdout, secret)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&role, "role", string(auth.Viewer), "its `ROLE`: viewer, agent or approver")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions([]string{"viewer", "agent", "approver"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) tokenListCommand() *cobra.Command {
	var formats formatFlags
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the tokens' names and roles",
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			return a.withTokens(func(cfg *config.Config, tokens *auth.Tokens) error {
				all, err := tokens.List()
				if err != nil {
					return err
				} else if len(all) == 0 {
					a.say("There are no tokens. `cellar token create NAME --role ROLE` makes one.")
					return nil
				}
				columns, layout, zone := []string{"name", "role", "created_ts"}, time.RFC3339, time.UTC
				if formats.format() == render.Table {
					columns, layout, zone = []string{"NAME", "ROLE", "CREATED"}, "2006-01-02 15:04", cfg.Location
				}
				rows := make([][]any, len(all))
				for i, t := range all {
					rows[i] = []any{t.Name, string(t.Role), t.Created.In(zone).Format(layout)}
				}
				return render.Output{To: a.stdout, Format: formats.format()}.Rows(columns, rows)
			})
		},
	}
	formats.addTo(cmd)
	return cmd
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME",
		Short:             "End a token, with its sessions and streams",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withTokens(func(_ *config.Config, tokens *auth.Tokens) error {
				err := tokens.Revoke(args[0])
				if err == nil {
					a.say("The token of %s is revoked.", args[0])
				}
				return err
			})
		},
	}
}

func (a *app) withTokens(use func(*config.Config, *auth.Tokens) error) error {
	cfg, err := config.Load(a.configPath)
	if err == nil {
		err = use(cfg, auth.Open(cfg.DataDir))
	}
	return err
}
