package projection

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// file is one connection to a projection. There is no pool, whose next
// connection might find another file under the same name.
type file struct {
	// path is empty for a temporary projection.
	path     string
	identity fs.FileInfo

	db         *sql.DB
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

// close may be called more than once.
func (f *file) close() error {
	for _, statement := range f.statements {
		statement.Close()
	}
	clear(f.statements)
	f.conn.Close()
	return f.db.Close()
}

// prepare compiles a query the first time that it is used.
func (f *file) prepare(query string) error {
	if f.statements[query] == nil {
		statement, err := f.conn.PrepareContext(context.Background(), query) //nolint:sqlclosecheck // close does.
		if err != nil {
			return err
		}
		f.statements[query] = statement
	}
	return nil
}

func (f *file) script(statements string) error {
	_, err := f.conn.ExecContext(context.Background(), statements)
	return err
}

func (f *file) exec(query string, args ...any) error {
	if err := f.prepare(query); err != nil {
		return err
	}
	_, err := f.statements[query].Exec(args...)
	return err
}

// row scans the one row of a query.
func (f *file) row(query string, args []any, into ...any) error {
	if err := f.prepare(query); err != nil {
		return err
	}
	return f.statements[query].QueryRow(args...).Scan(into...)
}

// steady runs queries that must not see another process commit between them.
func (f *file) steady(queries func() error) error {
	if err := f.script("BEGIN"); err != nil {
		return err
	}
	defer f.script("ROLLBACK") //nolint:errcheck // Nothing was written.
	return queries()
}

// collect returns what scan makes of each row of a query.
func collect[T any](f *file, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	if err := f.prepare(query); err != nil {
		return nil, err
	}
	rows, err := f.statements[query].Query(args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// code returns SQLite's primary result code, or 0 for any other error.
func code(err error) int {
	// What the log says of its own SQLite file is wrapped, and is not about ours.
	if failure, ok := err.(*sqlite.Error); ok { //nolint:errorlint // See above.
		return failure.Code() & 0xff
	}
	return 0
}

// damaged reports whether a new file would cure err. Our queries are constant,
// so a plain SQL error means a missing table, and a failed constraint a stray row.
func damaged(err error) bool {
	switch code(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return errors.Is(err, errDamaged)
}
