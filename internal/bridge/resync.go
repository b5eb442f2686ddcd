package bridge

import (
	"context"
	"errors"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/sink"
)

// Resync translates whatever can still be read of the source's log, under the
// mapping that it was captured by. Then it takes a new snapshot under the
// configured one, and books the remaining differences as adjusts.
func Resync(ctx context.Context, cfg *config.Config, options Options) error {
	options.Once = true
	b, err := open(ctx, cfg, options, "resync", func(b *bridge, _ capture.Source, saved *Saved) error {
		return b.plan.sameSite(saved)
	})
	if err != nil {
		return err
	}
	defer b.log.Close()
	b.insists = true

	err = b.persist(ctx, func(t *term) error { return t.drain(ctx) })
	if ctx.Err() != nil || errors.Is(err, sink.ErrFenced) || errors.Is(err, sink.ErrUnavailable) {
		return errors.Join(err, ctx.Err())
	}
	if err != nil {
		b.Log.Warn("the source's log can be read no further", "cause", err)
	}
	// A term of its own starts from what was committed, wherever the last one stopped.
	return b.persist(ctx, func(t *term) error {
		if _, err := t.restoreEarlier(); err != nil {
			return err
		}
		return t.snapshot(ctx)
	})
}

func (t *term) drain(ctx context.Context) error {
	tables, err := t.restoreEarlier()
	if err != nil || !t.saved.Opened() {
		return err
	}
	f := &follower{term: t, until: func() bool { return true }}
	return f.follow(ctx, tables)
}

// restoreEarlier makes the translator under the plan that its state was saved by.
func (t *term) restoreEarlier() (tables []capture.Selection, err error) {
	plan := t.plan.Plan
	if t.saved.Opened() {
		if plan, err = t.saved.plan(t.config); err != nil {
			return nil, err
		}
	}
	return plan.Selections(), t.restore(plan)
}
