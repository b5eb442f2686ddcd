package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

// writer holds the file's write lock only within a call, never between two, so
// that a request or a new writer gets in however long a commit stays open.
type writer struct {
	log   *Log
	file  os.FileInfo
	conn  *sql.Conn
	epoch int64
	claim sink.Claim

	committed ledger.Head
	head      ledger.Head // with the open commit
	open      *commit
	err       error
}

// do keeps the first error, after which the writer does nothing more.
func (w *writer) do(ctx context.Context, step func() error) error {
	if w.err == nil {
		w.err = w.log.explain(ctx, step())
	}
	return w.err
}

func (w *writer) Append(ctx context.Context, batch sink.Batch) error {
	return w.do(ctx, func() (err error) {
		if w.head, err = rules.Extend(w.head, batch); err != nil {
			return err
		}
		if err := w.open.add(ctx, batch); err != nil {
			// To a displaced writer, its successor's answers look like its own mistake.
			return cmp.Or(w.renew(ctx, w.committed), err)
		}
		if time.Since(w.claim.Renewed) < rules.Pulse {
			return nil
		}
		return w.renew(ctx, w.committed)
	})
}

func (w *writer) Commit(ctx context.Context) error {
	return w.do(ctx, func() error {
		err := transact(ctx, w.conn, immediate, func() error {
			if err := w.renew(ctx, w.head); err != nil {
				return err
			}
			return w.open.write(ctx)
		})
		if err != nil {
			return err
		}
		// SQLite goes on writing to a deleted file, and such a commit is not durable.
		if now, err := os.Stat(w.log.path); err != nil || !os.SameFile(now, w.file) {
			return w.log.damaged("it was moved or deleted while in use")
		}
		w.committed = w.head
		return w.open.reset(ctx)
	})
}

func (w *writer) renew(ctx context.Context, head ledger.Head) error {
	w.claim.Renewed = time.Now()
	return writeStatus(ctx, w.conn, w.epoch, sink.Status{Head: head, Claim: w.claim})
}

func (w *writer) Close(ctx context.Context) error {
	if errors.Is(w.err, rules.ErrClosed) {
		return nil
	}
	var err error
	if w.err == nil {
		if err = writeStatus(ctx, w.conn, w.epoch, sink.Status{Head: w.committed}); errors.Is(err, sink.ErrFenced) {
			err = nil
		}
	}
	w.err = rules.ErrClosed
	return w.log.explain(ctx, errors.Join(err, w.open.reset(context.WithoutCancel(ctx)), w.conn.Close()))
}
