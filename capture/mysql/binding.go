package mysql

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/slab"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/value"
)

// A binding joins a table as the log announces it to the table as we know it.
type binding struct {
	id          uint64
	name        string
	selected    bool
	projections []*selected
	cascade     cascade

	// misfit says how the two differ. It matters only once there are rows.
	misfit        error
	table         *schema.Table
	fields        []binlog.Field
	before, after []binlog.Cell
	space         slab.Slab
}

func (b *binding) fit(table *schema.Table, m binlog.TableMap) {
	b.table = table
	b.fields, b.misfit = m.Fields()
	if b.misfit != nil {
		return
	}
	b.before, b.after = make([]binlog.Cell, len(b.fields)), make([]binlog.Cell, len(b.fields))
	switch {
	case table == nil || table.Unknown != "":
		b.misfit = errors.New("no definition of it is known")
	case len(b.fields) < width(table), len(b.fields) > width(table) && !table.Hidden:
		b.misfit = fmt.Errorf("they have %d columns, not %d", len(b.fields), width(table))
	default:
		for i, column := range table.Columns {
			b.fields[i].AssumeScale(column.Scale)
			if !value.Fits(column, b.fields[i]) {
				b.misfit = fmt.Errorf("column %s is not of type %s", column.Name, column.Type)
			}
		}
	}
}

// width is how many columns the log has of a table, without those of indexes.
func width(table *schema.Table) int {
	if table.Versioned {
		return max(len(table.Columns), table.RowEnd()+1)
	}
	return len(table.Columns)
}

func (b *binding) decode(rows binlog.Rows, t *transaction) error {
	// A versioned table's delete is logged as an update.
	mayCascade := rows.Op == capture.Update && (len(b.cascade.onUpdate) > 0 || b.cascade.onDelete && b.table != nil && b.table.Versioned)
	if rows.Op == capture.Delete && b.cascade.onDelete || mayCascade && b.misfit != nil {
		t.recheck = true
	}
	switch {
	case !b.selected && (!mayCascade || t.recheck):
		return nil
	case b.misfit != nil:
		return gap("the rows of table %s at %s do not fit its definition (%v): was it altered with sql_log_bin off?", b.name, t.start, b.misfit)
	}
	t.irreversible = t.irreversible || !b.table.Transactional()

	return rows.Each(b.fields, b.before, b.after, func() error {
		op := b.currentOp(rows.Op)
		if op == 0 {
			return nil
		}
		t.recheck = t.recheck || mayCascade && (b.rekeyed() || op == capture.Delete && b.cascade.onDelete)
		for _, p := range b.projections {
			change, err := b.change(p, op)
			if err != nil {
				return gap("a row of table %s at %s cannot be read: %v", b.name, t.start, err)
			}
			if err := t.changes.add(change); err != nil {
				return err
			}
		}
		return nil
	})
}

// rekeyed reports whether the current update may have changed a column that foreign keys follow.
func (b *binding) rekeyed() bool {
	for _, column := range b.cascade.onUpdate {
		if i := b.table.Index(column); i < 0 || !b.unchanged(i) {
			return true
		}
	}
	return false
}

func (b *binding) unchanged(place int) bool {
	before, after := b.before[place], b.after[place]
	return after.State == binlog.Absent || after.State == before.State && bytes.Equal(after.Data, before.Data)
}

// change reads the selected columns of the current row.
func (b *binding) change(p *selected, op capture.Op) (change capture.Change, err error) {
	change = capture.Change{Table: p.index, Op: op}
	if op != capture.Insert {
		change.Old = b.space.Row(len(p.places))
	}
	if op != capture.Delete {
		change.New = b.space.Row(len(p.places))
	}
	for i, place := range p.places {
		var old capture.Value
		if op != capture.Insert {
			old, err = b.value(&p.codecs[i], place, b.before[place])
			change.Old[i] = old
		}
		if op != capture.Delete && err == nil {
			change.New[i], err = b.newValue(&p.codecs[i], place, op, old)
		}
		if err != nil {
			return change, fmt.Errorf("column %s: %w", p.Columns[i], err)
		}
	}
	return change, nil
}

func (b *binding) newValue(codec *value.Codec, place int, op capture.Op, old capture.Value) (capture.Value, error) {
	switch cell := b.after[place]; {
	case cell.State == binlog.Absent && b.table.Columns[place].Elusive:
		return old, errors.New("it is virtual, and the binlog left it out; set binlog_row_image to FULL")
	case op == capture.Update && b.unchanged(place):
		return old, nil
	case cell.State == binlog.Absent:
		if standard, known := codec.Default(); known {
			return standard, nil
		}
		return old, errors.New("an insert left it to a default that the binlog does not show; set binlog_row_image to FULL")
	case cell.State == binlog.Edits && old.Type != capture.Text:
		return old, errors.New("the binlog has edits to it but not the document; " +
			"set binlog_row_image to FULL, or binlog_row_value_options to ''")
	case cell.State == binlog.Edits:
		return value.Edit(old, cell.Data)
	default:
		return b.value(codec, place, cell)
	}
}

func (b *binding) value(codec *value.Codec, place int, cell binlog.Cell) (capture.Value, error) {
	switch cell.State {
	case binlog.Absent:
		return capture.Value{Type: capture.Missing}, nil
	case binlog.Null:
		return capture.Value{Type: capture.Null}, nil
	}
	return codec.FromImage(&b.fields[place], cell.Data)
}
