package lineage

import (
	"database/sql"
	"errors"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
)

// file is one connection to an index.
type file struct{ *sqlitefile.File }

// openFile opens a temporary file if path is empty.
func openFile(path string) (*file, error) {
	f, err := sqlitefile.Open(path)
	if err != nil {
		return nil, err
	}
	// A power cut may lose the last commits, which the projection gives again.
	if err := f.Script("PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; " +
		"PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 16777216"); err != nil {
		f.Close()
		return nil, err
	}
	return &file{f}, nil
}

// row scans the first row of a query. If there is none, it leaves into as it is.
func (f *file) row(query string, args []any, into ...any) error {
	if err := f.Row(query, args, into...); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return nil
}

// errDamaged marks content that SQLite accepts and that we cannot have written.
var errDamaged = errors.New("the file is damaged")

// damaged reports whether a new file would cure err.
func damaged(err error) bool { return sqlitefile.Damaged(err) || errors.Is(err, errDamaged) }

// unavailable reports whether the file is locked for long, or not ours to write.
func unavailable(err error) bool {
	code := sqlitefile.Code(err)
	return code == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_READONLY || code == sqlite3.SQLITE_CANTOPEN
}
