package embedded

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cellarledger/cellarledger/sink"
)

// lockWait is how long a write waits for that of another process to end.
const lockWait = 5 * time.Second

// Log is a [sink.Log] in one SQLite file.
type Log struct {
	path string
	db   *sql.DB
	// found is set once the file has been seen to hold a ledger in our format.
	found atomic.Bool
}

var _ sink.Log = (*Log)(nil)

// Open returns the log at path, without touching the disk. The first Acquire or
// Submit creates the file and its folder, for their owner only.
func Open(path string) (*Log, error) {
	if path == "" {
		return nil, errors.New("the embedded log needs the path of its file")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", fileURL(path))
	if err != nil {
		return nil, err
	}
	return &Log{path: path, db: db}, nil
}

// Close releases the file. Close the writer first.
func (l *Log) Close() error { return l.db.Close() }

func fileURL(path string) string {
	options := url.Values{
		"mode": {"rw"}, // A reader must not create the file.
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()),
			"synchronous(FULL)",
			"fullfsync(ON)",                // On macOS a plain fsync leaves data in the drive's cache.
			"journal_size_limit(67108864)", // Give back the space that a huge commit took.
		},
	}
	// A Windows path begins with its drive, and needs the slash added.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String()
}

// The ways to begin a transaction.
const (
	// deferred takes no lock on the file until something is written to it.
	deferred = "BEGIN"
	// immediate takes the write lock first, so that what is read stays true.
	immediate = "BEGIN IMMEDIATE"
)

// transact runs do in a transaction, and commits unless it fails.
func transact(ctx context.Context, conn *sql.Conn, begin string, do func() error) error {
	_, err := conn.ExecContext(ctx, begin)
	if err == nil {
		err = do()
	}
	// Cancelling must neither leave the transaction open nor blur its outcome.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		_, err = conn.ExecContext(ctx, "COMMIT")
	}
	if err != nil {
		_, _ = conn.ExecContext(ctx, "ROLLBACK") // It fails if SQLite has rolled back by itself.
	}
	return err
}

// explain words an error of SQLite for the person who has to act on it.
func (l *Log) explain(ctx context.Context, err error) error {
	switch code(err) {
	case sqlite3.SQLITE_OK:
		return err
	case sqlite3.SQLITE_INTERRUPT:
		return cmp.Or(ctx.Err(), err)
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("%w: another process is in the middle of writing to %s; if it is paused, resume or end it", sink.ErrUnavailable, l.path)
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("%w: the disk of %s, or of the temporary folder, is full; free some space", sink.ErrUnavailable, l.path)
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%w: %s: %w; check the disk and its free space", sink.ErrUnavailable, l.path, err)
	case sqlite3.SQLITE_NOTADB:
		return l.notLedger()
	case sqlite3.SQLITE_CORRUPT:
		return l.damaged(err.Error())
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM:
		return fmt.Errorf("%s: %w; it must be a file, and this user needs to read and write it and its folder", l.path, err)
	default:
		return fmt.Errorf("%s: %w", l.path, err)
	}
}

// code returns SQLite's primary result code, which is OK for any other error.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func (l *Log) notLedger() error {
	return fmt.Errorf("%s is not a ledger: move that file away, or keep the ledger elsewhere", l.path)
}

func (l *Log) damaged(how string) error {
	return fmt.Errorf("the ledger in %s is damaged: %s; restore the file from a backup", l.path, how)
}
