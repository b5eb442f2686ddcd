package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/bridge"
)

func (a *app) reviewCommand() *cobra.Command {
	var formats formatFlags
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List what a person should look at",
		Long: `List what the bridge could not make sense of, oldest first: a value that cannot
be booked, an unknown code, an operation that moved nothing, an overfull vessel.
A finding changes no volume.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withSite(func(s site) error {
			status, err := s.log.Status(cmd.Context())
			if err != nil {
				return err
			}
			findings, err := bridge.Findings(cmd.Context(), s.log)
			switch {
			case err != nil:
				return err
			case len(findings) == 0 && status.Head.Seq == 0:
				a.sayEmpty(s)
			case len(findings) == 0:
				a.say("There is nothing to review.")
			}
			return a.output(s, formats.format()).Findings(findings)
		})
	}
	return cmd
}
