package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// site is a configuration with its log.
type site struct {
	config *config.Config
	log    sink.Log
}

// withSite calls use with the configured log, which it neither reads nor creates.
func (a *app) withSite(use func(site) error) error {
	c, err := config.Load(a.configPath)
	if err != nil {
		return err
	}
	log, err := c.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	return use(site{config: c, log: log})
}

// withProjection calls use with all that was committed before now. If that is
// nothing, it says so instead, and leaves the disk as it is.
func (a *app) withProjection(ctx context.Context, s site, use func(*projection.Store) error) error {
	if status, err := s.log.Status(ctx); err != nil {
		return err
	} else if status.Head.Seq == 0 {
		a.sayEmpty(s)
		return nil
	}
	store, err := projection.Open(s.config.ProjectionPath(), s.log)
	if err != nil {
		return err
	}
	defer store.Close()
	if err := store.CatchUp(ctx); err != nil {
		return pointToVerify(err)
	}
	return use(store)
}

func (a *app) sayEmpty(s site) {
	if len(projection.Witnesses(s.config.ProjectionPath())) > 0 {
		a.say("The ledger at %s has no events, but some were read from it before. `cellar verify` says more.", s.config.LogName())
		return
	}
	a.say("The ledger at %s has no events yet. `cellar run` books the opening balances and follows the source.", s.config.LogName())
}

// say tells the user something that is no part of the answer.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, render.Text(fmt.Sprintf(format, args...)))
}

// output is standard output, with times in the site's zone.
func (a *app) output(s site, format render.Format) render.Output {
	return render.Output{To: a.stdout, Format: format, Zone: s.config.Location}
}

// tampered reports whether err is about what the log holds, not about reaching it.
func tampered(err error) bool {
	return errors.Is(err, ledger.ErrBrokenChain) || errors.Is(err, ledger.ErrContract) || errors.Is(err, ledger.ErrNotEvent)
}

func pointToVerify(err error) error {
	if tampered(err) {
		return fmt.Errorf("%w; `cellar verify` says what to do", err)
	}
	return err
}
