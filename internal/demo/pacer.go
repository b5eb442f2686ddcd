package demo

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/poll"
	"github.com/cellarledger/cellarledger/internal/base/wait"
)

const (
	// polledDays is the longest past of a demo that polls, as each job in it takes two polls.
	polledDays = 120
	// pollEvery is the pause between two polls of the present.
	pollEvery = 250 * time.Millisecond
)

// A pacer is a polled source that polls the past only when it is told to. Otherwise
// the app would race ahead, and a poll would hold the work of weeks. The nil pacer
// is that of a source with a log, which misses nothing.
type pacer struct {
	capture.Source
	// asked carries a channel to close after the next poll, and is itself closed in the present.
	asked chan chan struct{}
}

func newPacer(url string) (*pacer, error) {
	source, err := poll.Open(capture.Options{URL: url}, time.Microsecond)
	return &pacer{Source: source, asked: make(chan chan struct{})}, err
}

// once returns when the source has been polled, or ctx has ended.
func (p *pacer) once(ctx context.Context) {
	if p == nil {
		return
	}
	done := make(chan struct{})
	select {
	case p.asked <- done:
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// release lets the source poll by itself from now on.
func (p *pacer) release() {
	if p != nil {
		close(p.asked)
	}
}

func (p *pacer) Stream(ctx context.Context, tables []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	stream, err := p.Source.Stream(ctx, tables, from)
	return &pacedStream{Stream: stream, asked: p.asked}, err
}

type pacedStream struct {
	capture.Stream
	asked <-chan chan struct{}
	// began is when the poll under way was let go, and done is closed after it.
	began time.Time
	done  chan struct{}
}

func (s *pacedStream) Next(ctx context.Context) (capture.Batch, error) {
	if s.began.IsZero() {
		select {
		case s.done = <-s.asked:
		case <-ctx.Done():
		}
		if s.done == nil && wait.For(ctx, pollEvery) != nil {
			return capture.Batch{}, ctx.Err()
		}
		s.began = time.Now()
	}
	batch, err := s.Stream.Next(ctx)
	if batch.CaughtUp && !batch.Time.Before(s.began) {
		if s.done != nil {
			close(s.done)
		}
		s.began, s.done = time.Time{}, nil
	}
	return batch, err
}
