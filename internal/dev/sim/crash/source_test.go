package crash

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/wait"
)

var (
	errBroken    = errors.New("the source has failed")
	errDisplaced = errors.New("another stream has displaced this one")
)

// source is a process's way to the world's database. It has only the methods that a bridge calls.
type source struct {
	capture.Source
	process *process
}

func (s source) call(name string, do func(*database) error) error {
	return s.process.step(name, func() error {
		if s.process.befalls(broken, name) {
			return errBroken
		}
		return do(s.process.world.database)
	})
}

func (s source) Describe(_ context.Context, names []string) (tables []capture.Table, err error) {
	for _, name := range names {
		tables = append(tables, s.process.world.database.table(name))
	}
	return tables, nil
}

func (source) Check(context.Context, []capture.Selection, capture.Checkpoint) (capture.Health, error) {
	return capture.Health{}, nil
}

func (source) Close() error { return nil }

func (s source) Snapshot(_ context.Context, tables []capture.Selection, row func(capture.Change) error) (tick capture.Batch, err error) {
	err = s.call("snapshot", func(d *database) error {
		at := min(d.end(), d.snapshotAt)
		tick = d.mark(at)
		return d.rows(at, tables, row)
	})
	return tick, err
}

func (s source) Audit(ctx context.Context, tables []capture.Selection, auditor capture.Auditor) error {
	return s.call("audit", func(d *database) error {
		from, err := auditor.From(ctx)
		if err != nil {
			return err
		}
		end := d.end()
		for at := position(from) + 1; at <= end; at++ {
			if err := auditor.Backlog(d.batch(at, tables)); err != nil {
				return err
			}
		}
		if err := auditor.Backlog(d.tick(end)); err != nil {
			return err
		}
		return d.rows(end, tables, auditor.Row)
	})
}

func (s source) Stream(_ context.Context, tables []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	opened := &stream{source: s, tables: tables, at: position(from)}
	err := s.call("stream", func(d *database) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if opened.at < d.confirmed {
			return &capture.GapError{Cause: "the log is gone up to " + strconv.Itoa(d.confirmed)}
		}
		d.reader = opened
		return nil
	})
	if err != nil {
		return nil, err
	}
	return opened, nil
}

type stream struct {
	source source
	tables []capture.Selection
	at     int
	// rest is what is left of a transaction that comes in parts.
	rest   *capture.Batch
	ticked bool
}

func (s *stream) Next(ctx context.Context) (batch capture.Batch, err error) {
	if d := s.source.process.world.database; s.ticked && s.at == d.end() {
		pause := 200 * time.Millisecond
		if s.at < len(d.released) {
			pause = min(pause, time.Until(d.released[s.at]))
		}
		if err := wait.For(ctx, pause); err != nil {
			return batch, err
		}
	}
	err = s.source.call("next", func(d *database) error {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.reader != s {
			return errDisplaced
		}
		batch = s.next(d)
		return nil
	})
	return batch, errors.Join(err, ctx.Err())
}

func (s *stream) next(d *database) capture.Batch {
	p := s.source.process
	s.ticked = s.rest == nil && s.at == d.end()
	if s.ticked {
		return d.tick(s.at)
	}
	if s.rest == nil {
		s.at++
		s.rest = new(d.batch(s.at, s.tables))
		if s.at <= d.sent {
			p.world.count(redelivered)
		}
		d.sent = max(d.sent, s.at)
	}
	batch := *s.rest
	if len(batch.Changes) > 1 && p.draw("part") < 0.3 {
		s.rest.Changes = batch.Changes[1:]
		return capture.Batch{Changes: batch.Changes[:1], More: true}
	}
	s.rest = nil
	return batch
}

// Confirm lets the log go, and so must never pass what the ledger has for good.
func (s *stream) Confirm(checkpoint capture.Checkpoint) {
	p, d := s.source.process, s.source.process.world.database
	if p.isDead() {
		return
	}
	var durable capture.Checkpoint
	if err := json.Unmarshal(p.world.log.Entry("bridge/position"), &durable); err != nil || position(checkpoint) > position(durable) {
		p.world.violated("%s confirms position %s, and the log has %q (%v)", p.name, checkpoint.Position, durable.Position, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.confirmed = max(d.confirmed, position(checkpoint))
}

func (*stream) Close() error { return nil }

func position(checkpoint capture.Checkpoint) int {
	n, _ := strconv.Atoi(checkpoint.Position) // No position is the start.
	return n
}
