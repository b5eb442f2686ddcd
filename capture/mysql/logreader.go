package mysql

import (
	"context"
	"errors"
	"time"

	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// A logReader groups a dump's events into transactions.
type logReader struct {
	*binlog.Dump
	conn *conn
	// header holds the GTIDs before a file, from when its header is read until takeHeader.
	header binlog.GTIDSet
	// stalled is since when the server has sent only heartbeats, though it has more.
	stalled time.Time
}

// openLog returns once Born is known, and at a file's start the header too.
func (s *Source) openLog(ctx context.Context, on server, from binlog.Place) (*logReader, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	r := &logReader{conn: c}
	if c.identity != on.identity {
		err = errors.Join(errAstray, errSeveralServers)
	} else {
		r.Dump, err = binlog.Start(c.Conn, from)
	}
	for err == nil && (r.Born == 0 || from.Offset == binlog.FileStart && r.header == nil) {
		var t *transaction
		t, err = r.begin(binlog.Place{File: from.File, Offset: r.At.Offset + 1})
		if t != nil || r.At.File != from.File {
			err = binlog.ErrDamaged
		}
	}
	if err != nil {
		r.close()
		return nil, c.needing("REPLICATION SLAVE", "*.*", err)
	}
	return r, nil
}

func (r *logReader) close() { r.conn.abort() }

func (r *logReader) takeHeader() binlog.GTIDSet {
	header := r.header
	r.header = nil
	return header
}

// next reads a transaction, or else one event between transactions and returns
// nil. The log is known to reach end. Without a watch, no row or DDL is decoded.
func (r *logReader) next(end binlog.Place, w *watch) (*transaction, error) {
	t, err := r.begin(end)
	if t == nil {
		return nil, err
	}
	return r.finish(t, w)
}

// begin reads one event, and returns the transaction that it begins, if any.
func (r *logReader) begin(end binlog.Place) (*transaction, error) {
	start := r.At
	event, err := r.Next()
	if err != nil {
		return nil, err
	}
	if isHeartbeat(event) && r.At.Before(end) {
		if r.stalled.IsZero() {
			r.stalled = time.Now()
		} else if time.Since(r.stalled) > silence {
			return nil, errAstray
		}
		return nil, nil
	}
	r.stalled = time.Time{}

	switch {
	case event.Begins():
		return newTransaction(start, event)
	case event.Type == replication.PREVIOUS_GTIDS_EVENT, event.Type == replication.MARIADB_GTID_LIST_EVENT:
		r.header, err = event.Earlier()
		return nil, err
	case changesNoTable(event):
		return nil, nil
	}
	stray := &transaction{start: start, done: true}
	stray.refuse(event)
	return stray, nil
}

// finish reads the rest of a transaction. It returns nil for one that a crash cut short.
func (r *logReader) finish(t *transaction, w *watch) (*transaction, error) {
	for t.watch = w; !t.done; {
		event, err := r.Next()
		if err == nil && event.Type == replication.FORMAT_DESCRIPTION_EVENT {
			t.changes.close()
			return nil, nil
		}
		if err == nil {
			err = t.read(event)
		}
		if err != nil {
			t.changes.close()
			return nil, err
		}
	}
	t.end = r.At
	return t, nil
}

func isHeartbeat(event binlog.Event) bool {
	return event.Type == replication.HEARTBEAT_EVENT || event.Type == replication.HEARTBEAT_LOG_EVENT_V2
}

// changesNoTable reports whether an event is known to change no table by itself.
func changesNoTable(event binlog.Event) bool {
	switch event.Type {
	case replication.FORMAT_DESCRIPTION_EVENT, replication.ROTATE_EVENT, replication.STOP_EVENT,
		replication.MARIADB_BINLOG_CHECKPOINT_EVENT, replication.MARIADB_START_ENCRYPTION_EVENT,
		// the statement behind some rows
		replication.ROWS_QUERY_EVENT, replication.MARIADB_ANNOTATE_ROWS_EVENT,
		// what a statement that follows will need
		replication.INTVAR_EVENT, replication.RAND_EVENT, replication.USER_VAR_EVENT,
		replication.BEGIN_LOAD_QUERY_EVENT, replication.APPEND_BLOCK_EVENT, replication.DELETE_FILE_EVENT,
		// group replication's bookkeeping
		replication.TRANSACTION_CONTEXT_EVENT, replication.VIEW_CHANGE_EVENT:
		return true
	}
	return isHeartbeat(event) || event.Ignorable()
}
