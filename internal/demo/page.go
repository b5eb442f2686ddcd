package demo

import (
	"context"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/server"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
)

// servePage serves the ledger until ctx ends. It gives ready a link that signs an approver in.
func servePage(ctx context.Context, cfg *config.Config, options Options, ready func(link string)) error {
	s, err := site.Open(cfg, options.Log)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := proposeTopping(ctx, s); err != nil {
		return err
	}
	token, err := auth.Open(cfg.DataDir).Create("guest", auth.Approver)
	if err != nil {
		return err
	}
	return server.Serve(ctx, server.Options{Listen: options.Listen, Site: s, Ready: func(url string) {
		ready(url + "/login?token=" + token)
	}})
}

// proposeTopping plays an agent that has found a part of what tank 12 lacks.
func proposeTopping(ctx context.Context, s *site.Site) error {
	store, err := s.OpenProjection()
	if err != nil {
		return err
	}
	defer store.Close()
	_, err = review.New(s, store).Propose(ctx, review.Ask{Rationale: "work order 4417: top B-17 from tank 12, 40 L", Line: review.Line{
		Kind: ledger.KindTop, From: tank12.Name, To: barrel17.Name, Litres: units.Typed(40 * ledger.Litre),
	}}, review.Author{Name: "simulated agent", Agent: true}, false)
	return err
}
