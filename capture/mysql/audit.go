package mysql

import (
	"context"
	"errors"

	"github.com/cellarledger/cellarledger/capture"
)

var errChangedServers = errors.New("the source changed servers during the comparison: try again")

// Audit reads the log from the stored checkpoint up to a new snapshot, and then
// that snapshot's rows. It leaves the writer's stream alone.
func (s *Source) Audit(ctx context.Context, tables []capture.Selection, auditor capture.Auditor) (err error) {
	defer preferContextError(ctx, &err)
	snap := &snapshot{source: s, tables: tables, withRows: auditor.Row != nil}
	defer snap.rows.close()
	if auditor.From != nil {
		err = s.auditBacklog(ctx, snap, auditor)
	} else if err = snap.take(ctx); err == nil && auditor.Backlog != nil {
		err = auditor.Backlog(capture.Batch{Checkpoint: capture.Checkpoint{Position: snap.end.String()}, Time: snap.end.clock, CaughtUp: true})
	}
	if err != nil {
		return err
	}
	return snap.deliver(ctx, auditor.Row)
}

func (s *Source) auditBacklog(ctx context.Context, snap *snapshot, auditor capture.Auditor) error {
	// Nothing can hold a binlog back. What matters is that the checkpoint is older than the snapshot.
	from, err := auditor.From(ctx)
	if err != nil {
		return err
	}
	st, err := s.openStream(ctx, snap.tables, from, false)
	if err != nil {
		return err
	}
	defer st.Close()

	// MariaDB sends a transaction a moment before its snapshots show it.
	snap.notBefore, st.moved = st.reader.At, false
	failed := snap.take(ctx)
	if failed != nil {
		// If a table or column has gone, the log says so better, and has sound changes before that.
		if snap.end, err = st.control.logEnd(); err != nil {
			return failed
		}
	} else if snap.server.identity != st.progress.Server {
		return errChangedServers
	}

	for st.last = &snap.end; ; {
		batch, err := st.Next(ctx)
		switch {
		case err != nil:
			return err
		case st.moved:
			return errChangedServers
		case batch.CaughtUp && failed != nil:
			return failed
		}
		if auditor.Backlog != nil {
			err = auditor.Backlog(batch)
		}
		if err != nil || batch.CaughtUp {
			return err
		}
	}
}
