package debezium

import (
	"context"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// stream reads only within Next, so it needs no goroutine and holds nothing.
type stream struct {
	*merge
	tickedAt time.Time
	// owed says that a tick was due at the end of the topics, which lay within a
	// transaction. While the app is busy, it may always do.
	owed bool
	// time is that of the last tick, and movedAt when it was last a new one.
	time, movedAt time.Time
}

// Next implements [capture.Stream].
func (s *stream) Next(ctx context.Context) (capture.Batch, error) {
	for ctx.Err() == nil {
		if s.owed && s.open == nil {
			return s.tick()
		}
		p, err := s.step(ctx)
		if err != nil {
			return capture.Batch{}, err
		}
		if p != nil {
			return s.batch(ctx, p)
		}
		if err := s.watch(ctx); err != nil {
			return capture.Batch{}, err
		}
		s.owed = time.Since(s.tickedAt) >= 2*s.pace.survey
		if s.owed && s.open == nil {
			return s.tick()
		}
		if err := s.await(ctx); err != nil {
			return capture.Batch{}, err
		}
	}
	return capture.Batch{}, ctx.Err()
}

func (s *stream) tick() (capture.Batch, error) {
	s.tickedAt, s.owed = time.Now(), false
	at, err := s.checkpoint()
	if now := s.clock.now(); now.After(s.time) || s.movedAt.IsZero() {
		s.time, s.movedAt = now, time.Now()
	}
	// Someone who waits for a pairing window to close would wait for ever.
	if still := time.Since(s.movedAt); s.patience > 0 && still > 4*s.patience {
		err = fmt.Errorf("for %s Debezium has sent nothing that shows it to be up to date: see that its connector is running, "+
			"and that heartbeat.interval.ms is a few seconds at most", still.Round(time.Second))
	}
	if !s.caughtUp() {
		return capture.Batch{Checkpoint: at}, err
	}
	return capture.Batch{Checkpoint: at, Time: s.time, CaughtUp: true}, err
}

func (m *merge) batch(ctx context.Context, p *part) (batch capture.Batch, err error) {
	if batch.Changes, err = m.changes(ctx, p.events); err != nil {
		return capture.Batch{}, err
	}
	batch.More = p.more
	if !p.more {
		batch.Time = p.time
		batch.Checkpoint, err = m.checkpoint()
	}
	return batch, err
}

// Confirm implements [capture.Stream]. Kafka keeps records by its own rules, so there is nobody to tell.
func (*stream) Confirm(capture.Checkpoint) {}

// Close implements [capture.Stream].
func (*stream) Close() error { return nil }
