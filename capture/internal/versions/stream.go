package versions

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/wait"
)

const (
	tickEvery = 200 * time.Millisecond
	// secondLook is the least pause before a table that may be filling is read again.
	secondLook = time.Second
	// emptyFor is how long a stream that someone is waiting for waits for an empty table's rows.
	emptyFor = 3 * time.Second
)

// stream reads a version when it is due and Next is called, so it has no goroutine
// and never runs ahead of its caller.
type stream struct {
	*Feed
	log    *slog.Logger
	tables []capture.Selection
	state  *state
	// ready are the batches not yet given, and due is when to read again.
	ready []capture.Batch
	due   time.Time
	// idle is the tick to repeat until then. It is zero while the last reading failed.
	idle capture.Batch
	// doubted is the last reading, if a table may have been filling.
	doubted *reading
	// failing is when the readings began to fail, and told the cause that was last logged.
	failing time.Time
	told    string
}

// Stream implements [capture.Source]. Its first reading is at once, and its ticks
// have the time of the last. Streams do not displace each other, as they hold nothing.
func (f *Feed) Stream(_ context.Context, tables []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	s, err := load(from)
	if err != nil {
		return nil, err
	}
	return &stream{Feed: f, log: cmp.Or(f.Log, slog.New(slog.DiscardHandler)), tables: tables, state: s}, nil
}

func (s *stream) Next(ctx context.Context) (capture.Batch, error) {
	for len(s.ready) == 0 {
		pause := time.Until(s.due)
		ticking := s.idle.CaughtUp && pause > tickEvery
		if ticking {
			pause = tickEvery
		}
		if err := wait.For(ctx, pause); err != nil {
			return capture.Batch{}, err
		}
		if ticking {
			return s.idle, nil
		}
		if err := s.poll(ctx); err != nil {
			return capture.Batch{}, cmp.Or(ctx.Err(), err)
		}
	}
	batch := s.ready[0]
	s.ready[0], s.ready = capture.Batch{}, s.ready[1:]
	return batch, nil
}

// poll reads once, and fails only if waiting is of no use.
func (s *stream) poll(ctx context.Context) error {
	began, last := time.Now(), s.doubted
	r, err := s.read(ctx, s.state, s.tables, false)
	s.due, s.idle, s.doubted = time.Now().Add(s.Every), capture.Batch{}, nil
	if err != nil {
		return s.waitOut(ctx, err)
	}
	// However long a reading takes, the app has its tables to itself for as long again.
	s.due = time.Now().Add(max(s.Every, r.took))
	if err := r.emptied(); err != nil && r.More {
		s.log.Warn("passing over a version with an empty table", "version", r.Label)
		s.state, s.due = s.state.passOver(r.Version), began
		return nil
	} else if err != nil {
		return s.waitOut(ctx, err)
	}
	if r.filling(last) {
		s.doubted, s.due = r, time.Now().Add(max(s.Every, secondLook))
		return nil
	}
	if s.told != "" {
		s.log.Info("the source can be read again")
	}
	s.failing, s.told = time.Time{}, ""
	step := r.step()
	s.state, s.ready = step.state, s.batches(step, r)
	s.idle = s.ready[len(s.ready)-1]
	s.idle.Notes = nil
	if r.More {
		s.due = began
	}
	return nil
}

func (s *stream) waitOut(ctx context.Context, cause error) error {
	if s.failing.IsZero() {
		s.failing = time.Now()
	}
	patience := s.Patience
	if _, empty := errors.AsType[*emptyError](cause); empty {
		patience = min(patience, emptyFor)
	}
	if !mayPass(cause) || ctx.Err() != nil || patience > 0 && time.Since(s.failing) >= patience {
		return cause
	}
	if cause.Error() != s.told {
		s.told = cause.Error()
		s.log.Warn("waiting for the source", "cause", cause)
	}
	return nil
}

func (s *stream) Confirm(capture.Checkpoint) {}

func (s *stream) Close() error { return nil }
