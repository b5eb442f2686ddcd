package crash

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

// faultyLog is a process's way to the world's log.
type faultyLog struct{ *process }

// call is a step that the log may refuse, or do without an answer coming back.
func (l faultyLog) call(name string, do func() error) error {
	return l.step(name, func() error {
		switch {
		case !l.befalls(refused, name):
			return do()
		case l.draw(name) < 0.5:
			l.world.count(unanswered)
			_ = do()
		}
		return errAway
	})
}

func (l faultyLog) Read(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error) error {
	return l.call("read", func() error { return l.world.log.Read(ctx, offset, follow, each) })
}

func (l faultyLog) Status(ctx context.Context) (status sink.Status, err error) {
	err = l.call("status", func() (err error) {
		status, err = l.world.log.Status(ctx)
		return err
	})
	return status, err
}

func (l faultyLog) State(ctx context.Context, each func(sink.Entry) error) (status sink.Status, err error) {
	err = l.call("state", func() (err error) {
		status, err = l.world.log.State(ctx, each)
		return err
	})
	return status, err
}

func (l faultyLog) Submit(ctx context.Context, request sink.Request) error {
	return l.call("submit", func() error {
		if l.befalls(repeated, "submit") {
			time.AfterFunc(time.Duration(l.draw("submit")*float64(3*time.Second)), func() { _ = l.world.log.Submit(ctx, request) })
		}
		return l.world.log.Submit(ctx, request)
	})
}

func (l faultyLog) Await(ctx context.Context, key string) (outcome sink.Outcome, err error) {
	err = l.call("await", func() (err error) {
		outcome, err = l.world.log.Await(ctx, key)
		return err
	})
	return outcome, err
}

func (l faultyLog) Acquire(ctx context.Context, claim sink.Claim) (sink.Writer, error) {
	w := &faultyWriter{log: l}
	err := l.call("acquire", func() (err error) {
		l.world.note("%s takes the log", l.name)
		if strings.HasPrefix(claim.Writer, "stand-in") {
			l.world.count(stoodIn)
		} else if strings.HasPrefix(claim.Writer, "standby") {
			l.world.count(tookOver)
		}
		w.real, err = l.world.log.Acquire(ctx, claim)
		return err
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

func (faultyLog) Close() error { return nil }

// faultyWriter does nothing more after an error, and so leaves its claim behind.
type faultyWriter struct {
	log  faultyLog
	real sink.Writer
	err  error
}

func (w *faultyWriter) call(name string, do func() error) error {
	if w.err == nil {
		w.err = w.log.call(name, do)
	}
	return w.err
}

func (w *faultyWriter) Append(ctx context.Context, batch sink.Batch) error {
	return w.call("append", func() error { return w.real.Append(ctx, batch) })
}

func (w *faultyWriter) Commit(ctx context.Context) error {
	return w.call("commit", func() error {
		if w.log.befalls(landedLate, "commit") {
			time.AfterFunc(time.Duration(w.log.draw("commit")*float64(time.Second)), func() { _ = w.real.Commit(ctx) })
			return errAway
		}
		err := w.real.Commit(ctx)
		if errors.Is(err, sink.ErrFenced) {
			w.log.world.count(fenced)
		}
		return err
	})
}

func (w *faultyWriter) Requests(ctx context.Context) (requests []sink.Request, err error) {
	err = w.call("requests", func() (err error) {
		requests, err = w.real.Requests(ctx)
		return err
	})
	return requests, err
}

func (w *faultyWriter) Close(ctx context.Context) error {
	return w.call("close", func() error { return w.real.Close(ctx) })
}
