package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/chain"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/site"
)

// withSite calls use with the configured log, which it neither reads nor creates.
func (a *app) withSite(use func(*site.Site) error) error {
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return err
	}
	s, err := site.Open(cfg, a.log)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}

// withProjection calls use with all that was committed before now. If that is nothing,
// it says so, leaves the disk as it is, and returns ifEmpty.
func (a *app) withProjection(ctx context.Context, s *site.Site, ifEmpty error, use func(*query.Site) error) error {
	if empty, err := a.sayIfEmpty(ctx, s); err != nil || empty {
		return cmp.Or(err, ifEmpty)
	}
	asked := query.New(s, query.Command)
	defer asked.Close()
	if err := asked.CatchUp(ctx); err != nil {
		return pointToVerify(err)
	}
	return use(asked)
}

// withLedger is withSite and then withProjection.
func (a *app) withLedger(ctx context.Context, ifEmpty error, use func(*query.Site) error) error {
	return a.withSite(func(s *site.Site) error { return a.withProjection(ctx, s, ifEmpty, use) })
}

func (a *app) sayIfEmpty(ctx context.Context, s *site.Site) (empty bool, err error) {
	status, err := s.Log.Status(ctx)
	if err != nil || status.Head.Seq > 0 {
		return false, err
	}
	a.sayEmpty(s)
	return true, nil
}

func (a *app) sayEmpty(s *site.Site) {
	a.say("The ledger at %s has no events yet. `cellar run` books the opening balances and follows the source.", s.Config.LogName())
}

// say tells the user something that is no part of the answer.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, show.Text(fmt.Sprintf(format, args...)))
}

// output is standard output, in the site's zone and unit.
func (a *app) output(s *site.Site, format render.Format) render.Output {
	return render.Output{To: a.stdout, Format: format, Zone: s.Config.Location, Unit: s.Config.Unit}
}

func pointToVerify(err error) error {
	if chain.Broken(err) {
		return fmt.Errorf("%w; `cellar verify` says what to do", err)
	}
	return err
}
