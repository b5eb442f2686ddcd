package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/internal/site/sources"
	"github.com/cellarledger/cellarledger/sink"
)

// claimWithin is how long detach waits for a log, which may be gone for good.
const claimWithin = 5 * time.Second

func (a *app) detachCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "detach",
		Short: "Remove what the bridge made in the source, and keep the ledger",
		Long: `Remove the site's replication slot and publication, so that the source keeps no more
log for it. Stop the bridge first. The ledger is not touched, and need not exist any
more. Changes that the bridge has not read are lost to it: ` + "`cellar resync`" + ` attaches
again, and books what happened in between as adjusts. Only Postgres has anything
to remove.`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(a.configPath)
			if err != nil {
				return err
			}
			return a.detach(cmd.Context(), cfg)
		},
	}
}

func (a *app) detach(ctx context.Context, cfg *config.Config) error {
	source, err := sources.Open(cfg, capture.Options{Log: a.log})
	if err != nil {
		return err
	}
	defer source.Close()
	// The source refuses by itself while a stream is open. The claim also shows a
	// bridge that is between two connections.
	if claim, err := readClaim(ctx, cfg); err != nil && ctx.Err() == nil {
		a.say("The ledger at %s cannot be read, so only the source can tell whether a bridge is running.", cfg.LogName())
	} else if claim.Alive(time.Now()) {
		return fmt.Errorf("a bridge is running (%s): stop it first or, if it was killed, try again in %s", claim.Holder, sink.ClaimLife)
	}

	removed, err := source.Detach(ctx)
	for _, thing := range removed {
		fmt.Fprintf(a.stdout, "Removed %s.\n", show.Text(thing))
	}
	if err != nil {
		return err
	}
	if len(removed) == 0 {
		fmt.Fprintf(a.stdout, "There is nothing of site %s to remove in %s.\n", cfg.Site, show.Text(cfg.SourceName()))
	}
	a.say("The ledger is kept. `cellar resync` attaches it again, and books what changed in between.")
	return nil
}

func readClaim(ctx context.Context, cfg *config.Config) (sink.Claim, error) {
	log, err := site.OpenLog(cfg)
	if err != nil {
		return sink.Claim{}, err
	}
	defer log.Close()
	ctx, cancel := context.WithTimeout(ctx, claimWithin)
	defer cancel()
	status, err := log.Status(ctx)
	return status.Claim, err
}
