package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/projection"
)

func (a *app) whyCommand() *cobra.Command {
	var formats formatFlags
	cmd := &cobra.Command{
		Use:   "why SEQ",
		Short: "Show the evidence for an event",
		Long: `Show the evidence for an event: the source's rows before and after, the rule
that matched, the temperature used, and what it reverses or is reversed by.`,
		Example:           "  cellar why 26",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().BoolVar(&formats.json, "json", false, "print the event as a JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		seq, err := parseSeq(args[0])
		if err != nil {
			return err
		}
		return a.withSite(func(s site) error {
			return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
				if last := store.Head().Seq; seq > last {
					return usagef("there is no event %d: the ledger ends at %d", seq, last)
				}
				event, reversedBy, err := store.Event(seq)
				if err != nil {
					return err
				}
				return a.output(s, formats.format()).Why(projection.Entry{Event: event, ReversedBy: reversedBy})
			})
		})
	}
	return cmd
}
