package postgres

import (
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/capture"
)

// readRows delivers the rows that the open transaction sees. The tables must
// have been read from the catalog in that transaction.
func (d db) readRows(ctx context.Context, tables []table, deliver func(capture.Change) error) error {
	for i, t := range tables {
		if t.Skipped() {
			continue
		}
		query := fmt.Sprintf("SELECT %s FROM %s", quoteAll(t.Columns), t.root().Name)
		// This takes the lock of any reader, under which the table stays as it is found.
		if err := d.scan(ctx, t.Table, query+" LIMIT 0", nil); err != nil {
			return err
		}
		if err := d.checkStorage(ctx, t); err != nil {
			return err
		}
		err := d.scan(ctx, t.Table, query, func(row capture.Row) error {
			return deliver(capture.Change{Table: i, Op: capture.Insert, New: row})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkStorage fails if a table was truncated, rewritten or replaced after the
// snapshot was taken. It would look empty, however many rows it had.
func (d db) checkStorage(ctx context.Context, t table) error {
	var oids, filenodes []uint32
	for _, m := range t.members {
		if !m.partitioned() {
			oids, filenodes = append(oids, m.OID), append(filenodes, m.Filenode)
		}
	}
	var same bool
	err := d.QueryRow(ctx, `
		SELECT count(*) = 0 AND to_regclass($3)::oid IS NOT DISTINCT FROM $4
		FROM unnest($1::oid[], $2::oid[]) AS seen(oid, filenode)
		WHERE pg_relation_filenode(oid) IS DISTINCT FROM filenode`, oids, filenodes, t.root().Name, t.root().OID).Scan(&same)
	if err != nil {
		return fmt.Errorf("read table %q: %w", t.Table, err)
	}
	if !same {
		return fmt.Errorf("table %q was truncated or rewritten while the source was being read: try again", t.Table)
	}
	return nil
}

// scan runs a query and delivers its rows as they arrive. If deliver fails, its
// error is returned as it is, and the connection is closed.
func (d db) scan(ctx context.Context, table, query string, deliver func(capture.Row) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	result := d.PgConn().ExecParams(ctx, query, nil, nil, nil, nil)
	var spellings []spelling
	for _, field := range result.FieldDescriptions() {
		spellings = append(spellings, spellingOf(field.DataTypeOID)) // The server gives a domain's base type.
	}
	for result.NextRow() {
		row := make(capture.Row, len(spellings))
		for i, text := range result.Values() {
			if text == nil {
				row[i].Type = capture.Null
			} else {
				row[i] = spellings[i].value(string(text))
			}
		}
		if err := deliver(row); err != nil {
			cancel() // Or Close would read the rest of the table.
			_, _ = result.Close()
			return err
		}
	}
	if _, err := result.Close(); err != nil {
		return fmt.Errorf("read table %q: %w", table, err)
	}
	return nil
}
