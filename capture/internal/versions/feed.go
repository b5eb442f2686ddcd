package versions

import (
	"context"
	"log/slog"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// mostRows is how many rows of one table a version may have.
const mostRows = 1_000_000

// Feed is the Snapshot, Stream and Audit of a [capture.Source], for a source to embed.
type Feed struct {
	Reader Reader
	Origin capture.Origin
	// Every is the pause between two readings.
	Every time.Duration
	// Recent, if set, bounds the reading of tables that grow with history. A row of
	// a log of work is watched while it is among so many newest, and for an hour at
	// least. Of a Latest table, just so many are read.
	Recent int
	// Patience is how long a stream waits out passing errors. Zero is for ever.
	Patience time.Duration
	// Log may be nil.
	Log *slog.Logger
}

// Snapshot implements [capture.Source]. It takes the newest version as it is, even an empty one.
func (f *Feed) Snapshot(ctx context.Context, tables []capture.Selection, row func(capture.Change) error) (capture.Batch, error) {
	r, err := f.read(ctx, &state{}, tables, true)
	if err != nil {
		return capture.Batch{}, err
	}
	if err := r.deliver(row); err != nil {
		return capture.Batch{}, err
	}
	step := r.step()
	tick := f.tick(step.state, r.seen())
	tick.Notes, tick.CaughtUp = step.notes, false
	return tick, nil
}

// Audit implements [capture.Source]. The backlog is the difference between the
// stored checkpoint and the version whose rows it gives.
func (f *Feed) Audit(ctx context.Context, tables []capture.Selection, auditor capture.Auditor) error {
	s := &state{}
	if auditor.From != nil {
		from, err := auditor.From(ctx)
		if err == nil {
			s, err = load(from)
		}
		if err != nil {
			return err
		}
	}
	for {
		r, err := f.read(ctx, s, tables, auditor.Row != nil)
		if err != nil {
			return err
		}
		if err := r.emptied(); err != nil && r.More {
			s = s.passOver(r.Version)
			continue
		} else if err != nil {
			return err
		}
		step := r.step()
		s = step.state
		if auditor.From != nil {
			for _, batch := range f.batches(step, r) {
				if err := auditor.Backlog(batch); err != nil {
					return err
				}
			}
		}
		if !r.More {
			return r.deliver(auditor.Row)
		}
	}
}

// partRows is how many changes a batch has at most.
const partRows = 4096

// batches gives a version's transaction, if it has one, and a tick.
func (f *Feed) batches(step step, r *reading) (batches []capture.Batch) {
	tick := f.tick(step.state, r.seen())
	tick.CaughtUp = !r.More
	if r.More {
		tick.Time = r.Time
	}
	changes := step.changes
	if len(changes) == 0 {
		tick.Notes = step.notes
		return []capture.Batch{tick}
	}
	for ; len(changes) > partRows; changes = changes[partRows:] {
		batches = append(batches, capture.Batch{Changes: changes[:partRows:partRows], More: true})
	}
	return append(batches, capture.Batch{Changes: changes, Checkpoint: tick.Checkpoint, Time: r.Time, Origin: f.Origin, Notes: step.notes}, tick)
}

func (f *Feed) tick(s *state, at time.Time) capture.Batch {
	return capture.Batch{Checkpoint: s.checkpoint(), Time: at, CaughtUp: true, Origin: f.Origin}
}
