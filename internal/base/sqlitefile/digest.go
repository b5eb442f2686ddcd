package sqlitefile

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
)

// seed is new in each process, so that nobody can make rows to fit a digest.
var seed = maphash.MakeSeed()

// Digests returns a checksum of each query's rows, whatever their order, and 0 for none.
// It adds one for the "schema". They hold only within this process.
func (f *File) Digests(queries map[string]string) (map[string]uint64, error) {
	all := map[string]string{"schema": "SELECT name, sql FROM sqlite_schema"}
	maps.Copy(all, queries)
	digests := map[string]uint64{}
	for name, query := range all {
		digest, err := f.digest(query)
		if err != nil {
			return nil, err
		}
		digests[name] = digest
	}
	return digests, nil
}

func (f *File) digest(query string) (digest uint64, err error) {
	rows, err := f.Query(query)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	values, into := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return 0, err
		}
		digest += RowDigest(values...)
	}
	return digest, rows.Err()
}

// RowDigest is what one row adds to a checksum of [File.Digests]. A number counts as its decimal text.
func RowDigest(values ...sql.RawBytes) uint64 {
	row := make([]byte, 0, 256)
	for _, value := range values {
		row = append(binary.AppendUvarint(row, uint64(len(value))), value...)
	}
	return maphash.Bytes(seed, row)
}

// CheckIntegrity fails as [Damaged] unless the pages are sound and the indexes agree with their tables.
func (f *File) CheckIntegrity() error {
	var verdict string
	if err := f.Row("PRAGMA integrity_check(1)", nil, &verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", errUnsound, verdict)
}

var errUnsound = errors.New("the file is damaged")
