package embedded

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

// Status implements [sink.Log].
func (l *Log) Status(ctx context.Context) (sink.Status, error) {
	if found, err := l.exists(ctx); !found {
		return sink.Status{}, err
	}
	status, err := l.readStatus(ctx, l.db)
	return status, l.explain(ctx, err)
}

func (l *Log) readStatus(ctx context.Context, db querier) (sink.Status, error) {
	var (
		s                 sink.Status
		hash              []byte
		recorded, renewed int64
	)
	err := db.QueryRowContext(ctx, "SELECT seq, hash, recorded_us, writer, holder, renewed_us FROM status").
		Scan(&s.Head.Seq, &hash, &recorded, &s.Claim.Writer, &s.Claim.Holder, &renewed)
	if errors.Is(err, sql.ErrNoRows) {
		err = l.damaged("its status table is empty")
	}
	copy(s.Head.Hash[:], hash)
	s.Head.RecordedTime, s.Claim.Renewed = fromMicros(recorded), fromMicros(renewed)
	return s, err
}

// writeStatus is where fencing happens: it comes first in each of a writer's
// transactions, and fails once the epoch is another's.
func writeStatus(ctx context.Context, conn *sql.Conn, epoch int64, s sink.Status) error {
	result, err := conn.ExecContext(ctx,
		"UPDATE status SET seq = ?, hash = ?, recorded_us = ?, writer = ?, holder = ?, renewed_us = ? WHERE epoch = ?",
		s.Head.Seq, s.Head.Hash[:], micros(s.Head.RecordedTime), s.Claim.Writer, s.Claim.Holder, micros(s.Claim.Renewed), epoch)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return sink.ErrFenced
	}
	return err
}

// Times are stored as microseconds since 1970, with 0 for none.

func micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

func fromMicros(us int64) time.Time {
	if us == 0 {
		return time.Time{}
	}
	return time.UnixMicro(us).UTC()
}
