package mapping

import (
	"encoding/binary"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// Packed is a row in one string: for each value its type, length and text. That
// takes a third of the memory of a [capture.Row]. The empty string is no row.
type Packed string

// maxWholeBytes is the longest text that an expression gets to see uncut.
const maxWholeBytes = 32 << 10

// pack packs a row of a table, and cuts text that is too long to remember.
func (t *Table) pack(values capture.Row) Packed {
	bytes := make([]byte, 0, 256)
	for i, value := range values {
		if n := len(value.Text); n > maxWholeBytes || n > ledger.MaxTextBytes && !t.whole[i] {
			value.Text = ledger.Cut(value.Text)
		}
		bytes = append(bytes, byte(value.Type))
		bytes = binary.BigEndian.AppendUint16(bytes, uint16(len(value.Text)))
		bytes = append(bytes, value.Text...)
	}
	return Packed(bytes)
}

// Unpack returns the values, or nil for no row. A caller that does not keep them
// has a usual row on its stack.
func (p Packed) Unpack() capture.Row { return p.unpackInto(make(capture.Row, 0, 8)) }

// unpackInto is unpack, in the space of another row.
func (p Packed) unpackInto(values capture.Row) capture.Row {
	if p == "" {
		return nil
	}
	for values = values[:0]; p != ""; {
		end := 3 + int(p[1])<<8 + int(p[2])
		values, p = append(values, capture.Value{Type: capture.Type(p[0]), Text: string(p[3:end])}), p[end:]
	}
	return values
}

// fill puts what a row was into the places that its update left out.
func fill(values, was capture.Row) capture.Row {
	var filled capture.Row
	for i := range was {
		if values[i].Type == capture.Missing {
			if filled == nil {
				filled = append(filled, values...)
			}
			filled[i] = was[i]
		}
	}
	if filled == nil {
		return values
	}
	return filled
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `,`, `\,`)

// keyOf spells the values of a row's key columns as one text.
func keyOf(values capture.Row, columns []int) string {
	if len(columns) == 1 {
		return ledger.Cut(values[columns[0]].Text)
	}
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = keyEscaper.Replace(values[column].Text)
	}
	return ledger.Cut(strings.Join(parts, ","))
}

// keyBefore returns the key that a changed row had.
func (t *Table) keyBefore(change capture.Change) string {
	switch {
	case change.Old == nil:
		return keyOf(change.New, t.key)
	case change.New == nil:
		return keyOf(change.Old, t.key)
	}
	return keyOf(fill(change.Old, change.New), t.key)
}

// ColumnsChanged lists the values that differ between two states of a row,
// either of which may be nil.
func (t *Table) ColumnsChanged(before, after capture.Row) []ledger.Column {
	columns := make([]ledger.Column, 0, 16)
	for i, name := range t.columns {
		column := ledger.Column{Name: name}
		if before != nil {
			column.Before = before[i].Text
		}
		if after != nil {
			column.After = after[i].Text
		}
		if column.Before != column.After {
			columns = append(columns, column)
		}
	}
	return append([]ledger.Column(nil), columns...) // one allocation, of the right size
}

// KeyOf spells the key of one of the table's rows as one text.
func (t *Table) KeyOf(values capture.Row) string { return keyOf(values, t.key) }
