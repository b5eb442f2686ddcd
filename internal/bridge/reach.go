package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/random"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/translate"
)

// reachWithin is how long a running bridge gets, on top of its pairing window.
const reachWithin = 2 * time.Minute

// errNotYet leaves a request in the inbox.
var errNotYet = errors.New("not yet")

func reached(translator *translate.Translator, clock, at time.Time) bool {
	return !clock.Before(at) && !translator.Waiting(at)
}

// Behind reports whether the book may still lack changes that the source had at a
// moment, and how far the source has been read.
func Behind(ctx context.Context, s *site.Site, at time.Time) (read time.Time, behind bool, err error) {
	saved, err := state.Load(ctx, s.Log)
	if err != nil {
		return time.Time{}, false, err
	}
	if !saved.Opened() || saved.SourceTime.Before(at) {
		return saved.SourceTime, saved.Opened(), nil
	}
	translator, err := copyTranslator(s, saved)
	return saved.SourceTime, err == nil && translator.Waiting(at), err
}

// CatchUp returns when the book has all that the source had at a moment. It waits
// for the bridge or, if none is running, runs it once.
func CatchUp(ctx context.Context, s *site.Site, at time.Time) error {
	status, err := s.Log.Status(ctx)
	if err != nil {
		return err
	}
	if status.Claim.Alive(time.Now()) {
		until := time.Now().Add(reachWithin + s.Config.Mapping.Pairing.Window)
		if r, err := Inbox(s).Send(ctx, "reach/"+random.Hex(8), inbox.Request{Reach: &inbox.Reach{At: at, Until: until}}); err != nil || !r.Behind {
			return err
		}
	}
	return errors.Join(Run(ctx, s.Config, Options{Once: true, Log: s.Logger}), ctx.Err())
}

// reach answers a [Reach], or puts it off. A stand-in can only say that it is behind.
func (t *term) reach(asked *inbox.Reach) (behind bool, err error) {
	switch {
	case reached(t.translator, t.clock, asked.At):
		return false, nil
	case t.source == nil:
		return true, nil
	case time.Now().Before(asked.Until):
		return false, errNotYet
	}
	return false, refusal(fmt.Sprintf("it has booked the source only up to %s by the source's clock: see `cellar status`, and try again when it has caught up",
		t.clock.In(t.config.Location).Format(time.DateTime)))
}
