package bridge

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/translate"
)

const progressEvery = 3 * time.Second

// snapshot takes every row of the source, and commits what the translator makes of
// that: the opening balances, or the differences after a gap.
func (t *term) snapshot(ctx context.Context) error {
	first, before := !t.saved.Opened(), t.ledger.head.Seq
	t.Log.Info("taking a snapshot", "source", t.config.SourceName())
	t.translator.BeginSnapshot(t.plan.Plan)
	tick, err := t.source.Snapshot(ctx, t.plan.Selections(), feedRows(t.translator, t.plan, t.Log))
	if err != nil {
		// A successor ends a snapshot that waits for its slot, and that is then the true cause.
		if cause := t.committer.failure(); cause != nil && !errors.Is(err, cause) {
			return cause
		}
		return err
	}
	replaced := map[string][]byte{}
	for key := range t.at.Notes {
		replaced[key] = nil
	}
	maps.Copy(replaced, tick.Notes)
	tick.Notes = replaced
	if err := t.apply(tick); err != nil {
		return err
	}
	for _, f := range t.saved.Findings {
		if f.Kind == proposal.Drifted {
			t.ledger.Clear(f.ID)
		}
	}
	t.compared, t.saved.Mapped = time.Now(), &t.plan.mapped
	if err := t.ledger.put(state.Entry(state.MappingKey, t.plan.mapped)); err != nil {
		return err
	}
	if err := t.commitNow(); err != nil {
		return err
	}
	if !first {
		t.Log.Info("booked the differences from the source", "events", t.ledger.head.Seq-before)
		return nil
	}
	t.Log.Info("booked the opening balances", "events", t.ledger.head.Seq-before)
	if at := t.config.Mapping.OpeningAt; !at.IsZero() && at.Before(tick.Time) {
		t.Log.Warn("opening_at is before the snapshot, so the opening balances are today's volumes under that date",
			"opening_at", at.In(t.config.Location).Format(time.DateTime))
	}
	return nil
}

// feedRows returns a function that gives a snapshot's rows to a translator, and
// says how far it has come if that takes long.
func feedRows(translator *translate.Translator, plan *Plan, log *slog.Logger) func(capture.Change) error {
	rows, told, tables := 0, time.Now(), plan.Selections()
	return func(row capture.Change) error {
		rows++
		if rows%256 == 0 && time.Since(told) > progressEvery {
			told = time.Now()
			log.Info("reading the source's rows", "table", tables[row.Table].Table, "rows", rows)
		}
		return translator.Apply(capture.Batch{Changes: []capture.Change{row}, More: true})
	}
}
