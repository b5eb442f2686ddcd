package lineage

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// file is one connection to a SQLite file, or to a temporary one if path is empty.
type file struct {
	path     string
	identity fs.FileInfo

	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func openFile(path string) (*file, error) {
	f, name := &file{path: path, statements: map[string]*sql.Stmt{}}, "file:"
	if path != "" {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		// SQLite would let anyone read the file.
		if created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			created.Close()
		}
		if f.identity, err = os.Stat(path); err != nil {
			return nil, err
		}
		name = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: "mode=rw"}).String()
	}
	var err error
	if f.db, err = sql.Open("sqlite", name); err != nil {
		return nil, err
	}
	if f.conn, err = f.db.Conn(context.Background()); err != nil {
		f.db.Close()
		return nil, err
	}
	// A power cut may lose the last commits, which the projection gives again.
	if err := f.script("PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; " +
		"PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 16777216"); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) close() error {
	for _, statement := range f.statements {
		statement.Close()
	}
	clear(f.statements)
	f.conn.Close()
	return f.db.Close()
}

// moved reports whether the file was deleted or replaced since it was opened.
func (f *file) moved() bool {
	now, err := os.Stat(f.path)
	return f.path != "" && (err != nil || !os.SameFile(now, f.identity))
}

func (f *file) script(statements string) error {
	_, err := f.conn.ExecContext(context.Background(), statements)
	return err
}

// transact runs work between begin and a commit or, if it fails, a rollback.
func (f *file) transact(begin string, work func() error) error {
	if err := f.script(begin); err != nil {
		return err
	}
	err := work()
	if err == nil {
		err = f.script("COMMIT")
	}
	if err != nil {
		_ = f.script("ROLLBACK") // After some errors SQLite has rolled back by itself.
	}
	return err
}

// prepared compiles a query the first time that it is used.
func (f *file) prepared(query string) (*sql.Stmt, error) {
	if f.statements[query] == nil {
		statement, err := f.conn.PrepareContext(context.Background(), query) //nolint:sqlclosecheck // close does.
		if err != nil {
			return nil, err
		}
		f.statements[query] = statement
	}
	return f.statements[query], nil
}

func (f *file) exec(query string, args ...any) error {
	statement, err := f.prepared(query) //nolint:sqlclosecheck // close does.
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

// row scans the first row of a query. If there is none, it leaves into as it is.
func (f *file) row(query string, args []any, into ...any) error {
	statement, err := f.prepared(query) //nolint:sqlclosecheck // close does.
	if err != nil {
		return err
	}
	if err = statement.QueryRow(args...).Scan(into...); errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// errDamaged marks content that SQLite accepts and that we cannot have written.
var errDamaged = errors.New("the file is damaged")

// code returns SQLite's primary result code, or 0 for any other error. The
// projection wraps what SQLite says of its file, so that is never taken for ours.
func code(err error) int {
	if failure, ok := err.(*sqlite.Error); ok { //nolint:errorlint // See above.
		return failure.Code() & 0xff
	}
	return 0
}

// damaged reports whether a new file would cure err. Our queries are constant,
// so a plain SQL error means a missing table.
func damaged(err error) bool {
	switch code(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return errors.Is(err, errDamaged)
}

// unavailable reports whether the file is locked for long, or not ours to write.
func unavailable(err error) bool {
	return code(err) == sqlite3.SQLITE_BUSY || code(err) == sqlite3.SQLITE_READONLY || code(err) == sqlite3.SQLITE_CANTOPEN
}
