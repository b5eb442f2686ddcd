package render

import (
	"bufio"
	"io"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
)

// Format is a way to print.
type Format int

// The formats.
const (
	Table Format = iota
	JSON
	CSV
)

// Output is where and how to print.
type Output struct {
	To     io.Writer
	Format Format
	// Zone is that of times in tables and CSV. JSON has them in UTC.
	Zone *time.Location
	// Unit is that of volumes in tables. JSON and CSV have it beside their litres.
	Unit units.Display
	// Converted has losses and habits give the unit in place of their litres, in JSON and CSV too.
	Converted bool
}

// fieldUnit is the unit of those fields that can be had in another.
func (o Output) fieldUnit() units.Display {
	if o.Converted {
		return o.Unit
	}
	return units.Litres
}

// view is how to show a T in a table and in CSV. In JSON it is shown as itself.
type view[T any] struct {
	columns []column
	row     func(T) []string
	header  []string
	records func(T) [][]cell
	// json, if it is set, appends a T's JSON instead.
	json func([]byte, T) []byte
}

// printer prints the items of a view as they come. Errors of the output stick
// in the buffer, so only the last write of each step needs a look.
type printer[T any] struct {
	view[T]
	format Format
	unit   units.Display
	out    *bufio.Writer
	table  *table
	csv    *csvWriter
}

func newPrinter[T any](o Output, v view[T]) *printer[T] {
	p := &printer[T]{view: v, format: o.Format, unit: o.Unit, out: bufio.NewWriterSize(o.To, 64<<10)}
	switch o.Format {
	case Table:
		p.table = newTable(p.out, v.columns)
	case CSV:
		p.csv = newCSV(p.out, v.header, o.Unit)
	}
	return p
}

func (p *printer[T]) print(item T) error {
	switch p.format {
	case JSON:
		if p.json != nil {
			_, err := p.out.Write(append(p.json(p.out.AvailableBuffer(), item), '\n'))
			return err
		}
		return writeJSON(p.out, item, p.unit)
	case CSV:
		return p.csv.write(p.records(item))
	}
	p.table.add(p.row(item))
	return nil
}

func (p *printer[T]) printAll(items []T) error {
	for _, item := range items {
		if err := p.print(item); err != nil {
			return err
		}
	}
	return nil
}

func (p *printer[T]) flush() error {
	if p.format == Table {
		p.table.flush()
	}
	return p.out.Flush()
}

// list prints all the items of a view.
func list[T any](o Output, v view[T], items []T) error {
	p := newPrinter(o, v)
	if err := p.printAll(items); err != nil {
		return err
	}
	return p.flush()
}
