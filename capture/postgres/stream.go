package postgres

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pglogrepl"

	"github.com/cellarledger/cellarledger/capture"
)

// progressEvery is how often a stream that is behind, in log that is not ours,
// gives a tick to move the checkpoint.
const progressEvery = time.Second

var errClosed = errors.New("the stream is closed")

// stream reads the log only within Next, on the caller's goroutine.
type stream struct {
	source    *Source
	tables    []table
	confirmed *confirmation

	mu      sync.Mutex // makes Close wait for Next
	cursor  cursor
	session *session // nil between connections
	err     error

	given   lsn // the position of the last checkpoint, and when it was given
	givenAt time.Time

	backoff   *backoff.ExponentialBackOff
	lastPID   uint32 // of our last connection; zero before the first
	displaced bool   // whether another process has held the slot since
}

// Stream implements [capture.Source]. A gap that lies ahead in the log, or in
// the catalog, comes from Next, after the transactions that can still be read.
func (s *Source) Stream(ctx context.Context, selections []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	at, tables, err := placeOf(from, selections)
	if err != nil {
		return nil, err
	}
	st := &stream{
		source: s, tables: tables, confirmed: newConfirmation(), backoff: newBackoff(),
		cursor: cursor{place: at}, given: at.position, givenAt: time.Now(),
	}
	if err := st.connect(ctx); err != nil {
		if err = st.reconnect(ctx, err); err != nil {
			return nil, s.unpublishBroken(ctx, tables, err)
		}
	}
	return st, nil
}

func (s *stream) Next(ctx context.Context) (capture.Batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil {
		batch, err := s.read(ctx)
		if err != nil {
			s.err = s.source.unpublishBroken(ctx, s.tables, s.reconnect(ctx, err))
			continue
		}
		if !batch.More {
			s.given, s.givenAt = s.cursor.position, time.Now()
			s.backoff.Reset()
		}
		return batch, nil
	}
	return capture.Batch{}, s.err
}

// read returns the next batch of the current connection.
func (s *stream) read(ctx context.Context) (capture.Batch, error) {
	r, w := s.session.reader, s.session.watcher
	r.link.wakeWhenDone(ctx)
	for {
		if err := ctx.Err(); err != nil {
			return capture.Batch{}, err
		}
		if r.between() {
			if m := w.pending.Load(); m != nil && m.end <= r.position {
				defer w.pending.Store(nil)
				return s.source.caughtUp(r, *m)
			}
			if !r.inside && r.position > s.given && time.Since(s.givenAt) >= progressEvery {
				return capture.Batch{Checkpoint: r.checkpoint()}, nil
			}
		}
		batch, complete, err := r.step(ctx)
		if complete || err != nil && !errors.Is(err, errWoken) {
			return batch, err
		}
	}
}

// caughtUp returns the tick for a mark that the reader has reached, unless the
// catalog says that the log up to there may lack something.
func (s *Source) caughtUp(r *reader, m mark) (capture.Batch, error) {
	tick := capture.Batch{Time: m.time, CaughtUp: true}
	if m.catalog != nil {
		if err := m.catalog.drift(s.names.publication, r.fingerprint); err != nil {
			return capture.Batch{}, err
		}
		if now := m.catalog.fingerprint(r.fingerprint.Server); !reflect.DeepEqual(now, r.fingerprint) {
			tick.Recheck = rewritten(r.fingerprint, now)
			r.setFingerprint(now)
			r.decoder.setFingerprint(now)
		}
	}
	tick.Checkpoint = r.checkpoint()
	return tick, nil
}

func (s *stream) Confirm(c capture.Checkpoint) {
	if position, err := pglogrepl.ParseLSN(c.Position); err == nil {
		s.confirmed.raise(position)
	}
}

// Close succeeds even if the server is away. A confirmation that is lost only
// keeps some log for longer.
func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = errClosed
	if s.session == nil {
		return nil
	}
	defer s.disconnect()
	l, slot := s.session.reader.link, s.source.names.slot
	l.leave()
	_ = s.source.cleanUp(context.Background(), func(ctx context.Context, d db) error {
		if released, err := d.awaitRelease(ctx, slot, l.pid, 2*time.Second); released || err != nil {
			return err
		}
		return d.evict(ctx, slot, l.pid)
	})
	return nil
}
