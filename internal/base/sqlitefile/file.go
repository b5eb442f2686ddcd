// Package sqlitefile is the SQLite connection of the indexes, which can be thrown
// away and built again. There is no pool, whose next connection might find another
// file under the same name.
package sqlitefile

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

// largePages applies to a file that is still empty, and does nothing to any other.
// With SQLite's small pages, a quarter of the work of filling the projection is system calls.
const largePages = "_pragma=page_size(16384)"

// File is one connection. It compiles each query once, and is not safe for concurrent use.
type File struct {
	// Path is empty for a temporary file.
	Path     string
	identity fs.FileInfo

	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// Open opens or creates a file. Without a path it is a temporary one, which leaves
// nothing behind even after a crash: SQLite unlinks it as soon as it has made it.
func Open(path string) (*File, error) {
	if path == "" {
		return Connect("file:?" + largePages)
	}
	// SQLite would let anyone read the file. An existing one is never opened
	// here, because closing it would drop this process's locks.
	if created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		created.Close()
	}
	identity, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f, err := Connect(URL(path, "mode=rw&"+largePages))
	if err == nil {
		f.Path, f.identity = path, identity
	}
	return f, err
}

// Connect opens a [URL] as it is. The file that it returns has no Path.
func Connect(name string) (f *File, err error) {
	f = &File{statements: map[string]*sql.Stmt{}}
	if f.db, err = sql.Open("sqlite", name); err != nil {
		return nil, err
	}
	if f.conn, err = f.db.Conn(context.Background()); err != nil {
		f.db.Close()
		return nil, err
	}
	return f, nil
}

// URL names a file for SQLite.
func URL(path, options string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	// A Windows path begins with its drive, and needs the slash added.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

// Close may be called more than once.
func (f *File) Close() error {
	for _, statement := range f.statements {
		statement.Close()
	}
	clear(f.statements)
	f.conn.Close()
	return f.db.Close()
}

// Moved reports whether the file was deleted or replaced since it was opened.
func (f *File) Moved() bool {
	now, err := os.Stat(f.Path)
	return f.Path != "" && (err != nil || !os.SameFile(now, f.identity))
}

// Script runs statements that take no arguments.
func (f *File) Script(statements string) error {
	_, err := f.conn.ExecContext(context.Background(), statements)
	return err
}

// Transact runs work between begin and a commit or, if it fails, a rollback.
func (f *File) Transact(begin string, work func() error) error {
	if err := f.Script(begin); err != nil {
		return err
	}
	err := work()
	if err == nil {
		err = f.Script("COMMIT")
	}
	if err != nil {
		_ = f.Script("ROLLBACK") // After some errors SQLite has rolled back by itself.
	}
	return err
}

func (f *File) prepare(query string) error {
	if f.statements[query] != nil {
		return nil
	}
	statement, err := f.conn.PrepareContext(context.Background(), query) //nolint:sqlclosecheck // Close does.
	if err == nil {
		f.statements[query] = statement
	}
	return err
}

// Exec runs a statement.
func (f *File) Exec(query string, args ...any) error {
	if err := f.prepare(query); err != nil {
		return err
	}
	_, err := f.statements[query].Exec(args...)
	return err
}

// Row scans the first row of a query, or fails with [sql.ErrNoRows].
func (f *File) Row(query string, args []any, into ...any) error {
	if err := f.prepare(query); err != nil {
		return err
	}
	return f.statements[query].QueryRow(args...).Scan(into...)
}

// Query returns rows for the caller to close.
func (f *File) Query(query string, args ...any) (*sql.Rows, error) {
	if err := f.prepare(query); err != nil {
		return nil, err
	}
	return f.statements[query].Query(args...)
}

// Code returns SQLite's primary result code, or 0 for any other error. What the log
// or another index says of its own file is wrapped, and so is never taken for ours.
func Code(err error) int {
	if failure, ok := err.(*sqlite.Error); ok { //nolint:errorlint // See above.
		return failure.Code() & 0xff
	}
	return 0
}

// Damaged reports whether a new file would cure err. Our queries are constant, so
// a plain SQL error means a missing table, and a failed constraint a stray row.
func Damaged(err error) bool {
	switch Code(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return errors.Is(err, errUnsound)
}
