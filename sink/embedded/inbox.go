package embedded

import (
	"context"
	"database/sql"
	"errors"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/rules"
)

// Submit implements [sink.Log].
func (l *Log) Submit(ctx context.Context, request sink.Request) error {
	if err := rules.Request(request); err != nil {
		return err
	}
	err := l.create(ctx)
	if err == nil {
		// The commit of an outcome takes its request out of the inbox.
		_, err = l.db.ExecContext(ctx, `INSERT INTO inbox (key, body) SELECT ?1, ?2
			WHERE NOT EXISTS (SELECT 1 FROM outcomes WHERE key = ?1) ON CONFLICT (key) DO NOTHING`,
			blob(request.Key), rules.Present(request.Body))
	}
	return l.explain(ctx, err)
}

// Await implements [sink.Log].
func (l *Log) Await(ctx context.Context, key string) (sink.Outcome, error) {
	var body []byte
	err := poll(ctx, func() (bool, error) {
		if found, err := l.exists(ctx); !found {
			return false, err
		}
		err := l.db.QueryRowContext(ctx, "SELECT body FROM outcomes WHERE key = ?", blob(key)).Scan(&body)
		if errors.Is(err, sql.ErrNoRows) {
			return false, nil
		}
		return true, l.explain(ctx, err)
	})
	if err != nil {
		return sink.Outcome{}, err
	}
	return sink.Outcome{Key: key, Body: body}, nil
}

func (w *writer) Requests(ctx context.Context) (requests []sink.Request, err error) {
	err = w.do(ctx, func() error {
		rows, err := w.conn.QueryContext(ctx, "SELECT key, body FROM inbox ORDER BY position")
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var request sink.Request
			if err := rows.Scan(&request.Key, &request.Body); err != nil {
				return err
			}
			if w.open.outcomes[request.Key] == nil {
				requests = append(requests, request)
			}
		}
		return rows.Err()
	})
	return requests, err
}
