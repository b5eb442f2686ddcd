package monitor

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

const (
	probeEvery  = time.Minute
	probeWithin = 20 * time.Second
)

// probe asks the source how much log it keeps for the ledger, at a pace of its own
// however many scrape. A standby does too: the log grows most while nobody writes.
type probe struct {
	config *config.Config
	log    *slog.Logger
	// last is nil until the source has been asked.
	last atomic.Pointer[answer]
}

type answer struct {
	up            bool
	retainedBytes int64
}

func (p *probe) run(ctx context.Context, read func() bridge.Status) {
	for rest := time.Duration(0); wait.For(ctx, rest) == nil; {
		id := read().Ledger
		rest = time.Second
		if id == "" {
			continue
		}
		asked := time.Now()
		health, err := p.ask(ctx, id)
		before := p.last.Swap(&answer{up: err == nil, retainedBytes: health.RetainedBytes})
		if err != nil && ctx.Err() == nil && (before == nil || before.up) {
			p.log.Warn("cannot ask the source how much log it keeps", "cause", err)
		}
		rest = probeEvery
		if err == nil { // A source that is slow to answer, as a large workbook is, is asked less often.
			rest = max(rest, 100*time.Since(asked))
		}
	}
}

// ask names no table, so that only the server's settings and the slot are read.
func (p *probe) ask(ctx context.Context, id string) (capture.Health, error) {
	source, err := sources.Open(p.config, capture.Options{Ledger: id, GiveUp: true})
	if err != nil {
		return capture.Health{}, err
	}
	defer source.Close()
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	return source.Check(ctx, nil, capture.Checkpoint{})
}
