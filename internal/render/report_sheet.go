package render

import (
	"bufio"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/internal/query/where"
)

// reportSheet is a report for programs and spreadsheets, with the same fields in
// JSON, CSV and xlsx. A value is a string, an int64, a [json.Number], a bool, a
// [time.Time], or nil for none. Its type alone decides how it is written, so no
// text can become a number or a formula.
type reportSheet struct {
	fields []string
	rows   iter.Seq[[]any]
}

// stampFields end every row, so that a row still names its ledger when it is copied elsewhere.
const stampFields = " site period ledger_seq ledger_hash"

func stamped(basis report.Basis, values ...any) []any {
	return append(values, basis.Site, basis.Period.Name, basis.Seq, basis.Hash.String())
}

func exactly(number fmt.Stringer) json.Number { return json.Number(number.String()) }

func seqOrNil(n int64) any {
	if n == 0 {
		return nil
	}
	return n
}

// of has each row of a narrowed worksheet say so, lest it pass for the whole cellar's.
func (s reportSheet) of(filter where.Filter) reportSheet {
	if len(filter) == 0 {
		return s
	}
	return s.with("where", filter.String(), filter.String())
}

// with adds a field that has one text in the first row, and another in the rest.
func (s reportSheet) with(field, first, rest string) reportSheet {
	return reportSheet{append(s.fields, field), func(yield func([]any) bool) {
		text := first
		for row := range s.rows {
			if !yield(append(row, text)) {
				return
			}
			text = rest
		}
	}}
}

// in adds the unit's columns, as a CSV file has them.
func (s reportSheet) in(unit units.Display) reportSheet {
	fields, litres := withUnit(s.fields, unit)
	return reportSheet{fields, func(yield func([]any) bool) {
		for row := range s.rows {
			for _, i := range litres {
				var figure any
				if number, ok := row[i].(json.Number); ok {
					figure = json.Number(unit.Convert(number.String()))
				}
				row = append(row, figure)
			}
			if !yield(row) {
				return
			}
		}
	}}
}

// printNoted puts the notes into a CSV itself, whose reader may never see the terminal.
func (o Output) printNoted(s reportSheet, notes []string) error {
	if o.Format == CSV {
		s = s.with("notes", strings.Join(notes, " "), "")
	}
	return o.printSheet(s)
}

func (o Output) printSheet(s reportSheet) error {
	out := bufio.NewWriterSize(o.To, 64<<10)
	write := func(row []any) error { return writeJSON(out, sheetObject{s.fields, row}, o.Unit) }
	if o.Format == CSV {
		w := newCSV(out, s.fields, o.Unit)
		write = func(row []any) error { return w.write([][]cell{o.sheetRecord(row)}) }
	}
	for row := range s.rows {
		if err := write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (o Output) sheetRecord(row []any) []cell {
	record := make([]cell, len(row))
	for i, value := range row {
		switch value := value.(type) {
		case nil:
		case string:
			record[i] = textCell(value)
		case time.Time:
			record[i] = o.timestamp(value)
		default:
			record[i] = cell(fmt.Sprint(value))
		}
	}
	return record
}

// sheetObject is a row as a JSON object, with its fields in order.
type sheetObject struct {
	fields []string
	values []any
}

func (s sheetObject) MarshalJSON() ([]byte, error) {
	var object strings.Builder
	encoder, before := json.NewEncoder(&object), "{"
	encoder.SetEscapeHTML(false)
	for i, value := range s.values {
		if moment, ok := value.(time.Time); ok {
			value = moment.UTC()
		}
		object.WriteString(before + `"` + s.fields[i] + `":`)
		if err := encoder.Encode(value); err != nil {
			return nil, err
		}
		before = ","
	}
	return []byte(object.String() + "}"), nil
}
