package app

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The app's zone must not depend on the machine.

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// table is one of a shape's tables. Its first column is its key.
type table struct {
	capture.Table
	create string
}

type schema []*table

var (
	createTable = regexp.MustCompile(`(?s)CREATE TABLE (\w+) \((.*?)\n\)`)
	column      = regexp.MustCompile(`\n  (\w+) (\w+)`)
	columnTypes = map[string]capture.Type{
		"integer": capture.Number, "decimal": capture.Number,
		"varchar": capture.Text, "text": capture.Text, "timestamp": capture.Clock,
	}
)

// parseSchema reads one of the example schemas, which have a column to a line.
func parseSchema(script string) schema {
	var tables schema
	for _, create := range createTable.FindAllStringSubmatch(script, -1) {
		t := &table{Table: capture.Table{Name: create[1]}, create: create[0]}
		for _, c := range column.FindAllStringSubmatch(create[2], -1) {
			t.Columns = append(t.Columns, capture.Column{Name: c[1], Type: columnTypes[c[2]]})
		}
		t.Key = []string{t.Columns[0].Name}
		tables = append(tables, t)
	}
	return tables
}

func (s schema) table(name string) *table {
	for _, t := range s {
		if t.Name == name {
			return t
		}
	}
	panic("the example schema has no table " + name)
}

func (t *table) index(column string) int {
	for i, c := range t.Columns {
		if c.Name == column {
			return i
		}
	}
	panic(fmt.Sprintf("the example table %s has no column %s", t.Name, column))
}

// zone is that of the example mappings. The app stores its wall-clock time.
var zone, _ = time.LoadLocation("Europe/Berlin")

var null = capture.Value{Type: capture.Null}

func integer(n int) capture.Value { return capture.NumberValue(strconv.Itoa(n)) }

func tenths(x float64) capture.Value { return capture.NumberValue(strconv.FormatFloat(x, 'f', 1, 64)) }

func litres(v ledger.Volume) capture.Value { return capture.NumberValue(v.String()) }

func hectolitres(v ledger.Volume) capture.Value {
	return capture.NumberValue(fmt.Sprintf("%d.%05d", v/100_000, v%100_000))
}

func clock(t time.Time) capture.Value {
	return capture.Value{Type: capture.Clock, Text: t.In(zone).Format(time.DateTime)}
}

// text is NULL for an empty string.
func text(s string) capture.Value {
	if s == "" {
		return null
	}
	return capture.Value{Type: capture.Text, Text: s}
}

// literal spells a value for both Postgres and MySQL, which differ only about
// backslashes. The simulator writes none.
func literal(v capture.Value) string {
	switch v.Type {
	case capture.Null:
		return "NULL"
	case capture.Number:
		return v.Text
	}
	return "'" + strings.ReplaceAll(v.Text, "'", "''") + "'"
}
