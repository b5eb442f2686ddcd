package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// Reach asks to be told when all that the source had at a moment is in the book.
// A count that is held against less would book the rest a second time.
type Reach struct {
	At time.Time `json:"at"`
	// Until is when the asker gives up.
	Until time.Time `json:"until"`
}

// reachWithin is how long a running bridge gets, on top of its pairing window.
const reachWithin = 2 * time.Minute

// errNotYet leaves a request in the inbox.
var errNotYet = errors.New("not yet")

func reached(translator *translate.Translator, clock, at time.Time) bool {
	return !clock.Before(at) && !translator.Waiting(at)
}

// Behind reports whether the book may still lack changes that the source had at a
// moment, and how far the source has been read.
func Behind(ctx context.Context, cfg *config.Config, log sink.Log, at time.Time) (read time.Time, behind bool, err error) {
	saved, translator, err := peek(ctx, cfg, log)
	if err != nil {
		return time.Time{}, false, err
	}
	return saved.SourceTime, saved.Opened() && !reached(translator, saved.SourceTime, at), nil
}

// CatchUp returns when the book has all that the source had at a moment. It waits
// for the bridge or, if none is running, runs it once.
func CatchUp(ctx context.Context, cfg *config.Config, log sink.Log, options Options, at time.Time) error {
	status, err := log.Status(ctx)
	if err != nil {
		return err
	}
	if status.Claim.Alive(time.Now()) {
		until := time.Now().Add(reachWithin + cfg.Mapping.Pairing.Window)
		if r, err := send(ctx, cfg, log, options, "reach/"+randomHex(8), Request{Reach: &Reach{At: at, Until: until}}); err != nil || !r.Behind {
			return err
		}
	}
	options.Once = true
	return errors.Join(Run(ctx, cfg, options), ctx.Err())
}

// reach answers a [Reach], or puts it off. A stand-in can only say that it is behind.
func (t *term) reach(asked *Reach) (behind bool, err error) {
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
