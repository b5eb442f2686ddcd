// Package spool keeps rows of a source in a temporary file, to be sorted and read
// several times. It is how years of an app's log go through in little memory.
package spool

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"

	_ "modernc.org/sqlite" // the driver

	"github.com/cellarledger/cellarledger/capture"
)

// Spool is a [translate.Past]. It is not safe for concurrent use.
type Spool struct {
	ctx    context.Context
	db     *sql.DB
	tx     *sql.Tx
	insert *sql.Stmt
}

// New returns an empty spool. SQLite unlinks its file at once, so a crash leaves nothing behind.
func New(ctx context.Context) (s *Spool, err error) {
	s = &Spool{ctx: ctx}
	if s.db, err = sql.Open("sqlite", "file:?_pragma=journal_mode(off)&_pragma=temp_store(file)"); err != nil {
		return nil, explain(err)
	}
	s.tx, err = s.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err == nil {
		_, err = s.tx.ExecContext(ctx, "CREATE TABLE added (row BLOB)")
	}
	if err == nil {
		s.insert, err = s.tx.PrepareContext(ctx, "INSERT INTO added VALUES (?)")
	}
	if err != nil {
		s.Close()
		return nil, explain(err)
	}
	return s, nil
}

// Add keeps an inserted row.
func (s *Spool) Add(change capture.Change) error {
	_, err := s.insert.Exec(encode(change)) //nolint:noctx // A context costs a goroutine for each row.
	return explain(err)
}

// Sort orders the rows by the text that place gives each. It is called after the last Add.
func (s *Spool) Sort(place func(capture.Change) string) error {
	if _, err := s.tx.ExecContext(s.ctx, "CREATE TABLE sorted (place TEXT, row BLOB)"); err != nil {
		return explain(err)
	}
	insert, err := s.tx.PrepareContext(s.ctx, "INSERT INTO sorted VALUES (?, ?)") //nolint:sqlclosecheck // It is closed below.
	if err != nil {
		return explain(err)
	}
	defer insert.Close()
	err = s.scan("SELECT row FROM added", func(row []byte) error {
		_, err := insert.Exec(place(decode(row)), row) //nolint:noctx // As in Add.
		return err
	})
	if err == nil {
		_, err = s.tx.ExecContext(s.ctx, "DROP TABLE added; CREATE TABLE added AS SELECT row FROM sorted ORDER BY place; DROP TABLE sorted")
	}
	return explain(err)
}

// Each gives every row.
func (s *Spool) Each(visit func(capture.Change)) error {
	return explain(s.scan("SELECT row FROM added ORDER BY rowid", func(row []byte) error {
		visit(decode(row))
		return nil
	}))
}

func (s *Spool) scan(query string, visit func([]byte) error) error {
	rows, err := s.tx.QueryContext(s.ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var row []byte
		if err := rows.Scan(&row); err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Close deletes the file.
func (s *Spool) Close() {
	if s.tx != nil {
		_ = s.tx.Rollback() // Nothing in it is kept.
	}
	s.db.Close()
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("keep the app's old work in a temporary file, for which TMPDIR must name a folder with room: %w", err)
}

func encode(change capture.Change) []byte {
	row := binary.AppendUvarint(nil, uint64(change.Table))
	for _, value := range change.New {
		row = append(row, byte(value.Type))
		row = binary.AppendUvarint(row, uint64(len(value.Text)))
		row = append(row, value.Text...)
	}
	return row
}

func decode(row []byte) capture.Change {
	table, at := binary.Uvarint(row)
	change, text := capture.Change{Table: int(table), Op: capture.Insert, New: make(capture.Row, 0, 12)}, string(row)
	for at < len(row) {
		length, width := binary.Uvarint(row[at+1:])
		start := at + 1 + width
		change.New = append(change.New, capture.Value{Type: capture.Type(row[at]), Text: text[start : start+int(length)]})
		at = start + int(length)
	}
	return change
}
