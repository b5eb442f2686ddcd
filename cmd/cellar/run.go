package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/monitor"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

func (a *app) runCommand() *cobra.Command {
	var once, standby, dryRun bool
	var format formatFlags
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Follow the cellar app's database or file, and append what happens to the ledger",
		Long: `Follow the cellar app's database or file, and append what happens to the ledger. The
first run books the opening balances. Ctrl-C stops it cleanly, and the next run carries
on from there. A new run takes over from one that is still going.

With --standby it waits instead, and takes over when the writer has stopped or has
been silent for 15 seconds. If it is displaced, it waits again. Use that under a
supervisor, and for a second bridge.

With --listen it also does what ` + "`cellar serve`" + ` does.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !dryRun && format.format() != render.Table {
				return mistake.Wrong("--json and --csv go with --dry-run; to watch a running bridge, use `cellar events --follow`")
			}
			if standby && (once || dryRun) {
				return mistake.Wrong("a standby runs until it is stopped: leave out --once and --dry-run")
			}
			options := bridge.Options{Once: once, Standby: standby, Log: a.log}
			if listen.given(cmd) {
				if once || dryRun || listen.Listen == "" {
					return mistake.Wrong("to serve, give --listen a port, and leave out --once and --dry-run")
				}
				paceCollector(leastGarbageServing)
				return a.runAndServe(cmd.Context(), listen, options)
			}
			paceCollector(leastGarbage)
			cfg, err := config.Load(a.configPath)
			if err != nil {
				return err
			}
			if dryRun {
				return a.dryRun(cmd.Context(), cfg, format.format())
			}
			return a.runBridge(cmd.Context(), cfg, options)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "catch up, wait out the pairing window (of a file: close it), and exit")
	cmd.Flags().BoolVar(&standby, "standby", false, "be the writer only while no other is alive")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the events that a run would append now, change nothing, and exit")
	format.addTo(cmd)
	listen.addTo(cmd, "")
	return cmd
}

func (a *app) runBridge(ctx context.Context, cfg *config.Config, options bridge.Options) error {
	return monitor.Run(ctx, cfg, options, release())
}

func (a *app) dryRun(ctx context.Context, cfg *config.Config, format render.Format) error {
	printer, count := render.Output{To: a.stdout, Format: format, Zone: cfg.Location, Unit: cfg.Unit}.Events(), 0
	err := bridge.DryRun(ctx, cfg, bridge.Options{Log: a.log}, func(e *ledger.Event) error {
		count++
		return printer.Print(e)
	})
	if err := errors.Join(err, printer.Flush()); err != nil {
		return err
	}
	a.say("A run would append %s. Nothing was changed.", show.Count(count, "event"))
	return nil
}
