package embedded

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

// Acquire implements [sink.Log]. If another process is paused in the moment of
// committing, it gives [sink.ErrUnavailable] after five seconds.
func (l *Log) Acquire(ctx context.Context, claim sink.Claim) (sink.Writer, error) {
	if err := rules.Claim(claim); err != nil {
		return nil, err
	}
	if err := l.create(ctx); err != nil {
		return nil, l.explain(ctx, err)
	}
	file, err := os.Stat(l.path)
	if err != nil {
		return nil, l.damaged("it was moved or deleted while in use")
	}
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return nil, l.explain(ctx, err)
	}
	w := &writer{log: l, file: file, conn: conn, claim: claim, open: newCommit(conn)}
	err = transact(ctx, conn, immediate, func() error {
		status, err := l.checkIntact(ctx, conn)
		if err != nil {
			return err
		}
		w.committed, w.head = status.Head, status.Head
		if err := conn.QueryRowContext(ctx, "UPDATE status SET epoch = epoch + 1 RETURNING epoch").Scan(&w.epoch); err != nil {
			return err
		}
		return w.renew(ctx, w.head)
	})
	if err != nil {
		conn.Close()
		return nil, l.explain(ctx, err)
	}
	return w, nil
}

// checkIntact looks at the ledger's two ends and its guards, which costs the
// same however long it is. Following the chain between them is for verify.
func (l *Log) checkIntact(ctx context.Context, conn *sql.Conn) (sink.Status, error) {
	// A later release may have converted the file since this process first saw it.
	if _, err := l.hasTables(ctx, conn); err != nil {
		return sink.Status{}, err
	}
	status, err := l.readStatus(ctx, conn)
	if err != nil {
		return sink.Status{}, err
	}
	if err := l.checkEnds(ctx, conn, status.Head); err != nil {
		return sink.Status{}, err
	}
	for _, trigger := range triggers {
		var present bool
		err := conn.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE type = 'trigger' AND name = ?", trigger.name).Scan(&present)
		if err != nil {
			return sink.Status{}, err
		}
		if !present {
			return sink.Status{}, fmt.Errorf("someone removed a trigger that protects the events in %s: check them with cellar verify, then put it back with: %s",
				l.path, trigger.statement())
		}
	}
	return status, nil
}

func (l *Log) checkEnds(ctx context.Context, conn *sql.Conn, head ledger.Head) error {
	var (
		first, last int64
		data        []byte
	)
	err := conn.QueryRowContext(ctx, `SELECT coalesce((SELECT min(seq) FROM events), 1), coalesce((SELECT max(seq) FROM events), 0),
		(SELECT data FROM events ORDER BY seq DESC LIMIT 1)`).Scan(&first, &last, &data)
	switch {
	case err != nil:
		return err
	case first != 1:
		return l.damaged(fmt.Sprintf("it has lost its beginning, and starts at event %d", first))
	case last != head.Seq:
		return l.damaged(fmt.Sprintf("it ends at event %d, and its state says %d", last, head.Seq))
	case last > 0 && sha256.Sum256(data) != head.Hash:
		return l.damaged(fmt.Sprintf("its last event, %d, is not the one that its state names", last))
	}
	return nil
}
