package site

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// noteEvery is how often a busy writer notes its head in the data folder.
const noteEvery = time.Second

// guardedLog refuses a log that was emptied, replaced or put back, and notes each later head.
// Whoever reads events asks for the status first, so Read needs no check of its own.
type guardedLog struct {
	sink.Dumper
	config *config.Config

	mu sync.Mutex
	// seen is known to lead to head, which spares looking for it again.
	seen, head ledger.Head
}

// OpenGuardedLog is like [OpenLog]. All that reads the log's status or changes the log fails
// with [ErrNotSeen], unless the log extends the ledger that the data folder last saw.
func OpenGuardedLog(cfg *config.Config) (sink.Log, error) {
	log, err := OpenLog(cfg)
	if err != nil {
		return nil, err
	}
	return &guardedLog{Dumper: log.(sink.Dumper), config: cfg}, nil
}

// checked reads the note before the status, so that the note cannot be the later of the two.
func (l *guardedLog) checked(ctx context.Context, read func() (sink.Status, error)) (sink.Status, error) {
	seen := LastSeen(l.config)
	status, err := read()
	if err != nil {
		return status, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if seen.Hash == l.seen.Hash && status.Head.Hash == l.head.Hash {
		return status, nil
	}
	if err := Extends(ctx, l.config, l.Dumper, status.Head, seen); err != nil {
		return sink.Status{}, err
	}
	l.seen, l.head = seen, status.Head
	if status.Head.Seq > seen.Seq {
		_ = NoteSeen(l.config, status.Head) // A reader may have no right to the folder.
	}
	return status, nil
}

func (l *guardedLog) Status(ctx context.Context) (sink.Status, error) {
	return l.checked(ctx, func() (sink.Status, error) { return l.Dumper.Status(ctx) })
}

func (l *guardedLog) State(ctx context.Context, each func(sink.Entry) error) (sink.Status, error) {
	return l.Dump(ctx, each, nil)
}

func (l *guardedLog) Dump(ctx context.Context, each func(sink.Entry) error, answered func(sink.Outcome) error) (sink.Status, error) {
	return l.checked(ctx, func() (sink.Status, error) { return l.Dumper.Dump(ctx, each, answered) })
}

func (l *guardedLog) Sift(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error, foreign func(int64)) error {
	return sink.Sift(ctx, l.Dumper, offset, follow, each, foreign)
}

// beforeWriting keeps a lost log from being created anew. Acquire is what finishes an unfinished commit.
func (l *guardedLog) beforeWriting(ctx context.Context) error {
	if _, err := l.Status(ctx); !errors.Is(err, sink.ErrUnfinished) {
		return err
	}
	return nil
}

func (l *guardedLog) Submit(ctx context.Context, request sink.Request) error {
	if err := l.beforeWriting(ctx); err != nil {
		return err
	}
	return l.Dumper.Submit(ctx, request)
}

func (l *guardedLog) Acquire(ctx context.Context, claim sink.Claim) (sink.Writer, error) {
	if err := l.beforeWriting(ctx); err != nil {
		return nil, err
	}
	writer, err := l.Dumper.Acquire(ctx, claim)
	if err != nil {
		return nil, err
	}
	return startNoting(writer, l.config), nil
}

// notingWriter notes what it has committed. It does so beside the commits, which must not
// wait for this disk. The note is never more than a few seconds old.
type notingWriter struct {
	sink.Writer
	appended  ledger.Head
	committed atomic.Pointer[ledger.Head]
	stop      func()
}

func startNoting(writer sink.Writer, cfg *config.Config) *notingWriter {
	w, closing := &notingWriter{Writer: writer}, make(chan struct{})
	var noting sync.WaitGroup
	noting.Go(func() { w.noteUntil(closing, cfg) })
	w.stop = sync.OnceFunc(func() {
		close(closing)
		noting.Wait()
	})
	return w
}

func (w *notingWriter) Append(ctx context.Context, batch sink.Batch) error {
	if count := len(batch.Records); count > 0 {
		w.appended = batch.Records[count-1].Head()
	}
	return w.Writer.Append(ctx, batch)
}

func (w *notingWriter) Commit(ctx context.Context) error {
	if err := w.Writer.Commit(ctx); err != nil {
		return err
	}
	w.committed.Store(new(w.appended))
	return nil
}

func (w *notingWriter) Close(ctx context.Context) error {
	w.stop()
	return w.Writer.Close(ctx)
}

// noteUntil tries again later if a note fails. That is no reason to stop booking.
func (w *notingWriter) noteUntil(closing <-chan struct{}, cfg *config.Config) {
	clock := time.NewTicker(noteEvery)
	defer clock.Stop()
	var noted int64
	for open := true; open; {
		select {
		case <-clock.C:
		case <-closing:
			open = false
		}
		if head := w.committed.Load(); head != nil && head.Seq != noted && NoteSeen(cfg, *head) == nil {
			noted = head.Seq
		}
	}
}
