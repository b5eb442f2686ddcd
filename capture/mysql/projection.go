package mysql

import (
	"fmt"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/value"
)

// A projection is a selection, resolved against one definition of its table.
type selected struct {
	capture.Selection
	index   int // among the selections
	table   *schema.Table
	sqlName string
	// For each selected column, its place in the table and how to read it.
	places []int
	codecs []value.Codec
}

func project(catalog *schema.Catalog, selection capture.Selection, index int) (*selected, error) {
	table, err := knownTable(catalog, selection.Table)
	if err != nil {
		return nil, err
	}
	p := &selected{Selection: selection, index: index, table: table, sqlName: qualified(catalog.Database, selection.Table)}
	for _, name := range selection.Columns {
		place := table.Index(name)
		if place < 0 {
			return nil, fmt.Errorf("table %s has no column %s: if it was renamed or dropped, change the mapping", selection.Table, name)
		}
		codec, err := value.NewCodec(table.Columns[place])
		if err != nil {
			return nil, fmt.Errorf("table %s: %w", selection.Table, err)
		}
		p.places, p.codecs = append(p.places, place), append(p.codecs, codec)
	}
	return p, nil
}

// readRows gives a table's rows as inserts. After an error the connection is of no more use.
func (c *conn) readRows(p *selected, limit string, row func(capture.Change) error) error {
	expressions := []string{"1"} // for a selection without columns
	for _, codec := range p.codecs {
		expressions = append(expressions, codec.Select())
	}
	statement := "SELECT " + strings.Join(expressions, ", ") + " FROM " + p.sqlName + limit
	err := c.ExecuteSelectStreaming(statement, new(mysql.Result), func(fields []mysql.FieldValue) (err error) {
		values := make(capture.Row, len(p.codecs))
		for i, field := range fields[1:] {
			if field.Type == mysql.FieldValueTypeNull {
				values[i].Type = capture.Null
			} else if values[i], err = p.codecs[i].FromQuery(field.AsString()); err != nil {
				return fmt.Errorf("column %s: %w", p.Columns[i], err)
			}
		}
		return row(capture.Change{Table: p.index, Op: capture.Insert, New: values})
	}, nil)
	if err != nil {
		return fmt.Errorf("read table %s: %w", p.Table, c.needing("SELECT", p.sqlName, err))
	}
	return nil
}
