package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// The file's header says what it is, and which version of the tables it has.
const (
	applicationID = 0x43454c4c // "CELL"
	formatVersion = 1
)

const tables = `
CREATE TABLE events (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;
CREATE TABLE state (key BLOB PRIMARY KEY, value BLOB NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE inbox (position INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, body BLOB NOT NULL) STRICT;
CREATE TABLE outcomes (key BLOB PRIMARY KEY, body BLOB NOT NULL) STRICT;
CREATE TABLE status (
	id INTEGER PRIMARY KEY CHECK (id = 1),
	seq INTEGER NOT NULL, hash BLOB NOT NULL, recorded_us INTEGER NOT NULL,
	epoch INTEGER NOT NULL, writer TEXT NOT NULL, holder TEXT NOT NULL, renewed_us INTEGER NOT NULL
) STRICT;
INSERT INTO status VALUES (1, 0, zeroblob(32), 0, 0, '', '', 0);
`

// trigger refuses a way of changing the ledger's past.
type trigger struct{ name, when string }

var triggers = []trigger{
	{"events_no_update", "BEFORE UPDATE ON events"},
	{"events_no_delete", "BEFORE DELETE ON events"},
	// INSERT OR REPLACE deletes a row without firing the trigger above.
	{"events_in_order", "BEFORE INSERT ON events WHEN NEW.seq != 1 + coalesce((SELECT max(seq) FROM events), 0)"},
}

func (t trigger) statement() string {
	return fmt.Sprintf("CREATE TRIGGER %s %s BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;", t.name, t.when)
}

// querier is the pool, or one of its connections.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// exists reports whether there is a ledger yet, and refuses a file that is
// something else.
func (l *Log) exists(ctx context.Context) (bool, error) {
	if l.found.Load() {
		return true, nil
	}
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	found, err := l.hasTables(ctx, l.db)
	if found {
		l.found.Store(true)
	}
	return found, l.explain(ctx, err)
}

func (l *Log) hasTables(ctx context.Context, db querier) (bool, error) {
	var application, version, objects int
	err := db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &version, &objects)
	switch {
	case err != nil:
		return false, err
	case application == 0 && objects == 0:
		return false, nil // Its creation is under way, or was cut short.
	case application != applicationID:
		return false, l.notLedger()
	case version > formatVersion:
		return false, fmt.Errorf("%s has format version %d, and this release knows only version %d: upgrade cellar", l.path, version, formatVersion)
	}
	return true, nil
}

// create makes the ledger if there is none. Processes may race to do so.
func (l *Log) create(ctx context.Context) error {
	if found, err := l.exists(ctx); found || err != nil {
		return err
	}
	if err := createPrivate(l.path); err != nil {
		return fmt.Errorf("cannot create the ledger: %w; choose a folder that this user may write to", err)
	}
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := useWAL(ctx, conn); err != nil {
		return err
	}
	return transact(ctx, conn, immediate, func() error {
		if found, err := l.hasTables(ctx, conn); found || err != nil {
			return err
		}
		script := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s", applicationID, formatVersion, tables)
		for _, trigger := range triggers {
			script += trigger.statement()
		}
		_, err := conn.ExecContext(ctx, script)
		return err
	})
}

// createPrivate makes an empty file, whose mode SQLite copies to its side files.
// It never opens an existing one: closing that would drop this process's locks.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// useWAL does its own waiting, because SQLite does not wait for this one lock.
func useWAL(ctx context.Context, conn *sql.Conn) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		_, err := conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if code(err) != sqlite3.SQLITE_BUSY || time.Since(start) > lockWait {
			return err
		}
	}
}
