package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
)

// Statement changes one row.
type Statement struct {
	table         *table
	before, after capture.Row // nil in an insert, and in a delete
}

// record is a row that the app goes on changing.
type record struct {
	table *table
	row   capture.Row
}

type columns map[string]capture.Value

func (t *table) insert(values ...capture.Value) (*record, Statement) {
	return &record{t, values}, Statement{table: t, after: values}
}

// add inserts a row that the app never touches again.
func (t *table) add(values ...capture.Value) Statement { return Statement{table: t, after: values} }

func (r *record) key() capture.Value { return r.row[0] }

func (r *record) set(changes columns) Statement {
	row := slices.Clone(r.row)
	for name, value := range changes {
		row[r.table.index(name)] = value
	}
	return r.replace(row)
}

func (r *record) replace(row capture.Row) Statement {
	statement := Statement{table: r.table, before: r.row, after: row}
	r.row = row
	return statement
}

func (r *record) delete() Statement { return r.replace(nil) }

// SQL is the statement for Postgres and MySQL alike.
func (s Statement) SQL() string {
	var parts []string
	if s.before == nil {
		for _, value := range s.after {
			parts = append(parts, literal(value))
		}
		return fmt.Sprintf("INSERT INTO %s VALUES (%s)", s.table.Name, strings.Join(parts, ", "))
	}
	key := s.table.Key[0] + " = " + literal(s.before[0])
	if s.after == nil {
		return fmt.Sprintf("DELETE FROM %s WHERE %s", s.table.Name, key)
	}
	for i, value := range s.after {
		if value != s.before[i] {
			parts = append(parts, s.table.Columns[i].Name+" = "+literal(value))
		}
	}
	if len(parts) == 0 {
		parts = []string{key} // A form that was saved unchanged.
	}
	return fmt.Sprintf("UPDATE %s SET %s WHERE %s", s.table.Name, strings.Join(parts, ", "), key)
}

// Changes returns what capture delivers for some statements under Postgres's
// default replica identity: an update has no old row, and a delete only its key.
// A snapshot leaves out the tables of which only changes are wanted.
func Changes(statements []Statement, selections []capture.Selection, snapshot bool) []capture.Change {
	var changes []capture.Change
	for _, s := range statements {
		for i, selection := range selections {
			if selection.Table != s.table.Name || snapshot && selection.ChangesOnly {
				continue
			}
			change := capture.Change{Table: i, Op: capture.Update}
			switch {
			case s.after == nil:
				key := make(capture.Row, len(s.before))
				key[0] = s.before[0]
				change.Op, change.Old = capture.Delete, s.table.project(key, selection)
			case s.before == nil:
				change.Op = capture.Insert
				fallthrough
			default:
				change.New = s.table.project(s.after, selection)
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func (t *table) project(row capture.Row, selection capture.Selection) capture.Row {
	selected := make(capture.Row, len(selection.Columns))
	for i, name := range selection.Columns {
		selected[i] = row[t.index(name)]
	}
	return selected
}
