package demo

import (
	"context"
	"log/slog"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/server"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// servePage serves the ledger until ctx ends. It gives ready a link that signs an approver in.
func servePage(ctx context.Context, cfg *config.Config, options Options, ready func(link string)) error {
	log, err := cfg.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	if err := proposeTopping(ctx, cfg, log, options.Log); err != nil {
		return err
	}
	token, err := auth.Open(cfg.DataDir).Create("guest", auth.Approver)
	if err != nil {
		return err
	}
	return server.Serve(ctx, server.Options{Listen: options.Listen, Config: cfg, Log: log, Logger: options.Log, Ready: func(url string) {
		ready(url + "/login?token=" + token)
	}})
}

// proposeTopping plays an agent that has found a part of what tank 12 lacks.
func proposeTopping(ctx context.Context, cfg *config.Config, log sink.Log, logger *slog.Logger) error {
	store, err := projection.Open(cfg.ProjectionPath(), log)
	if err != nil {
		return err
	}
	defer store.Close()
	_, err = review.New(cfg, log, store, logger).Propose(ctx, review.Ask{
		Kind: ledger.KindTop, From: tank12.Name, To: barrel17.Name, Litres: 40 * ledger.Litre,
		Rationale: "work order 4417: top B-17 from tank 12, 40 L",
	}, review.Author{Name: "simulated agent", Agent: true}, false)
	return err
}
