package bridge

import (
	"cmp"
	"context"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

const (
	// lingerEvery is the least time between two commits of a slow backlog, and idleEvery
	// of progress that made no event. Live events are committed as soon as the log is free.
	lingerEvery = 250 * time.Millisecond
	idleEvery   = 2 * time.Second
	// liveFor is how long after its commit a change counts as live.
	liveFor = time.Second
)

// follower is the loop that reads a stream.
type follower struct {
	*term
	// until says when to stop, after each tick at the end of the source's log. If
	// it is nil, the follower goes on until its context ends.
	until func() bool
	// inParts says that a transaction has begun and not ended. Nothing can be saved then.
	inParts bool
	// caughtUp is the source's time when its log was first read to the end.
	caughtUp time.Time
	// ticked is the source's time when it last was, atEnd our own time then, and
	// reached the source's time of the last batch.
	ticked, atEnd, reached time.Time
	committedAt            time.Time
	servedAt               time.Time
	comparer               *comparer // nil for none
}

// follow translates and commits until it is done or fails. What was translated
// before a signal or a failure of the source is committed too.
func (f *follower) follow(ctx context.Context, tables []capture.Selection) error {
	stream, err := f.source.Stream(ctx, tables, f.at)
	if err != nil {
		// To a writer that is displaced and does not know yet, its successor's progress looks like a gap.
		return cmp.Or(f.committer.commit(), err)
	}
	defer stream.Close()
	f.confirm = stream.Confirm
	defer func() { f.confirm = func(capture.Checkpoint) {} }()

	ahead := startReading(ctx, stream)
	stopErr, err := f.loop(ctx, ahead)
	ahead.stop()
	if err == nil && !f.inParts {
		err = f.commit()
	}
	if err == nil {
		err = f.committer.commit()
	}
	if err != nil {
		return err
	}
	return stopErr
}

// loop returns why it stopped: for a reason that leaves the translator sound, or
// for one that does not.
func (f *follower) loop(ctx context.Context, ahead *readAhead) (stopErr, err error) {
	var deliveries []delivery
	clock := time.NewTicker(lingerEvery)
	defer clock.Stop()
	for err == nil {
		var idle <-chan struct{}
		if !f.inParts && f.ledger.page().bytes > 0 && f.live() {
			idle = f.committer.idle
		}
		var compared <-chan comparison
		if f.comparer != nil && !f.inParts {
			compared = f.comparer.results
		}
		select {
		case <-ahead.ready:
			deliveries = ahead.take(deliveries)
			for _, d := range deliveries {
				if d.err != nil {
					return d.err, nil
				}
				if err := f.take(ctx, d.batch); err != nil || d.batch.CaughtUp && f.until != nil && f.until() {
					return nil, err
				}
			}
		case <-idle:
			err = f.commitDue()
		case <-clock.C:
			// Translating would stand still until the log is free, so this mostly waits for the next time.
			if f.committer.busy() && time.Since(f.servedAt) < idleEvery {
				continue
			}
			if err = f.serve(); err == nil && !f.inParts && f.overdue() {
				err = f.commitDue()
			}
		case result := <-compared:
			f.comparer.report(result)
		case <-f.committer.stopped:
			return nil, f.committer.err
		case <-ctx.Done():
			return ctx.Err(), nil
		}
	}
	return nil, err
}

// live reports whether the last batch is recent. That goes by the source's clock,
// since ticks may be seconds apart: a large catalog is not read more often.
func (f *follower) live() bool {
	return !f.atEnd.IsZero() && time.Since(f.atEnd)-f.reached.Sub(f.ticked) < liveFor
}

// overdue reports whether there is something to commit without waiting for a free log.
func (f *follower) overdue() bool {
	if f.ledger.page().bytes > 0 {
		return !f.live() && time.Since(f.committedAt) >= lingerEvery
	}
	return f.unsaved && time.Since(f.committedAt) > idleEvery
}

func (f *follower) commitDue() error {
	f.committedAt = time.Now()
	return f.commit()
}

func (f *follower) take(ctx context.Context, batch capture.Batch) error {
	if batch.More && !f.inParts && f.unsaved {
		if err := f.commitDue(); err != nil {
			return err
		}
	}
	if err := f.apply(batch); err != nil {
		return err
	}
	if !batch.Time.IsZero() {
		f.reached = batch.Time
	}
	f.inParts = batch.More
	if !f.inParts && (f.spilled > 0 || f.ledger.page().bytes >= commitBytes) {
		return f.commitDue()
	}
	if !batch.CaughtUp {
		return nil
	}
	f.Vitals.caughtUp()
	f.ticked, f.atEnd = batch.Time, time.Now()
	if f.caughtUp.IsZero() {
		f.caughtUp = batch.Time
		if f.until == nil {
			f.Log.Info("caught up, and following the source", "position", f.at.Position, "head", f.ledger.head.Seq)
		}
	}
	if f.comparer != nil {
		f.comparer.startIfDue(ctx)
	}
	return nil
}
