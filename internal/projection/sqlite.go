package projection

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
)

// file is one connection to a projection.
type file struct {
	*sqlitefile.File
	lives knownLives
}

// steady runs queries that must not see another process commit between them.
func (f *file) steady(queries func() error) error { return f.Transact("BEGIN", queries) }

// collect returns what scan makes of each row of a query.
func collect[T any](f *file, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	return collectAfter(nil, f, scan, query, args...)
}

// collectAfter appends what [collect] would return.
func collectAfter[T any](all []T, f *file, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := f.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var next T
		all = append(all, next)
		if err := scan(rows, &all[len(all)-1]); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	return all, rows.Err()
}

// damaged reports whether a new file would cure err.
func damaged(err error) bool { return sqlitefile.Damaged(err) || errors.Is(err, errDamaged) }
