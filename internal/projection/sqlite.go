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
	rows, err := f.Query(query, args...)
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

// damaged reports whether a new file would cure err.
func damaged(err error) bool { return sqlitefile.Damaged(err) || errors.Is(err, errDamaged) }
