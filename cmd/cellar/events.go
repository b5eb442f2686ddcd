package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

func (a *app) eventsCommand() *cobra.Command {
	var (
		formats formatFlags
		from    string
		follow  bool
	)
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the ledger",
		Long: `Print the ledger's events in order, straight from the log. Each is checked
against the one before it, and printing stops where the chain is broken.`,
		Example: `  cellar events
  cellar events --from 120 --follow --json`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	formats.addTo(cmd)
	cmd.Flags().StringVar(&from, "from", "1", "begin at the event with this `SEQ`")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they are booked")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		first, err := parseSeq(from)
		if err != nil {
			return err
		}
		return a.withSite(func(s site) error {
			return pointToVerify(a.printEvents(cmd.Context(), s, a.output(s, formats.format()).Events(), first, follow))
		})
	}
	return cmd
}

func (a *app) printEvents(ctx context.Context, s site, printer *render.EventPrinter, first int64, follow bool) error {
	chain, err := openChain(ctx, s.log, first)
	if err != nil {
		return err
	}
	if last := chain.committed.Seq; last == 0 {
		a.sayEmpty(s)
	} else if first > last && !follow {
		a.say("The ledger ends at event %d.", last)
	}
	// What came before a break in the chain is still printed.
	if err := cmp.Or(chain.read(ctx, printer.Print), printer.Flush()); err != nil || !follow {
		return err
	}
	err = chain.follow(ctx, func(e *ledger.Event) error { return cmp.Or(printer.Print(e), printer.Flush()) })
	if errors.Is(err, context.Canceled) {
		return nil // Ctrl-C is the usual way to end.
	}
	return err
}
