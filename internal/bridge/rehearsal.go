package bridge

import (
	"context"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// rehearsal is a translator that carries on from the log's state and commits nothing.
type rehearsal struct {
	*bridge
	ledger     *pendingLedger
	translator *translate.Translator
	// each is given every event.
	each func(*ledger.Event) error
	// end is the last tick of the source.
	end capture.Batch
}

// Append implements [translate.Ledger], like the five methods below.
func (r *rehearsal) Append(e *ledger.Event) error {
	if err := r.ledger.Append(e); err != nil {
		return err
	}
	return r.each(new(translate.Keep(e)))
}

func (r *rehearsal) Booked(table, key string) ([]ledger.Event, error) {
	return r.ledger.Booked(table, key)
}
func (r *rehearsal) Since(vesselID string, from time.Time) ([]ledger.Event, error) {
	return r.ledger.Since(vesselID, from)
}

func (r *rehearsal) Event(seq int64) (ledger.Event, int64, error) { return r.ledger.Event(seq) }
func (r *rehearsal) Raise(f translate.Finding)                    { r.ledger.raised(f) }
func (r *rehearsal) Clear(string)                                 {}

// begin makes the translator from a saved state.
func (r *rehearsal) begin(ctx context.Context, saved *state.Saved, projectionPath string) (err error) {
	if err := r.plan.Fits(saved); err != nil {
		return err
	}
	r.ledger = newPendingLedger(ctx, r.log, projectionPath, saved.Head)
	r.translator, err = translate.New(r.plan.Plan, r, saved.Entries)
	return err
}

func (r *rehearsal) close() {
	if r.ledger != nil {
		r.ledger.close()
	}
}

func (r *rehearsal) backlog(batch capture.Batch) error {
	if batch.CaughtUp {
		r.end = batch
	}
	return r.translator.Apply(batch)
}

// endSnapshot tells the translator that it has had every row.
func (r *rehearsal) endSnapshot() error {
	if r.end.Time.IsZero() {
		r.end.Time = time.Now()
	}
	return r.config.Locate(r.translator.Apply(r.end))
}

// DryRun gives the events that a run would append now, and leaves nothing behind,
// in the log or the source. Changes that are still within the pairing window are
// translated as if nothing more came.
func DryRun(ctx context.Context, cfg *config.Config, options Options, each func(*ledger.Event) error) error {
	b, err := open(ctx, cfg, options, "run --dry-run", func(b *bridge, source capture.Source, saved *state.Saved) error {
		r := &rehearsal{bridge: b, each: each}
		defer r.close()
		begin := func(saved *state.Saved) error {
			err := r.begin(ctx, saved, "")
			if err == nil {
				r.ledger.raised = func(f translate.Finding) { b.Log.Warn("for review: " + f.Message) }
			}
			return err
		}
		if saved.Opened() {
			return r.dryBacklog(ctx, source, begin)
		}
		if err := begin(saved); err != nil {
			return err
		}
		trial, err := r.opening(ctx, source)
		if err != nil {
			return err
		}
		for _, failure := range trial.Failures {
			b.Log.Warn(failure.Error())
		}
		for _, doubt := range slices.Concat(trial.Doubts, cfg.Unconfirmed) {
			b.Log.Warn(doubt)
		}
		return nil
	})
	if err == nil {
		b.log.Close()
	}
	return adviseResync(err)
}

func (r *rehearsal) dryBacklog(ctx context.Context, source capture.Source, begin func(*state.Saved) error) error {
	err := source.Audit(ctx, r.plan.Selections(), capture.Auditor{From: r.from(begin), Backlog: r.backlog})
	if err != nil {
		return err
	}
	return r.translator.Flush()
}

// from returns an auditor's From, which begins the rehearsal at the log's latest commit.
func (r *rehearsal) from(begin func(*state.Saved) error) func(context.Context) (capture.Checkpoint, error) {
	return func(ctx context.Context) (capture.Checkpoint, error) {
		saved, err := state.Load(ctx, r.log)
		if err != nil {
			return capture.Checkpoint{}, err
		}
		return saved.Checkpoint, begin(saved)
	}
}
