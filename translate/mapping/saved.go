package mapping

import (
	"errors"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
)

// SavedRow has each value as the digit of its type followed by its text.
type SavedRow struct {
	Table  string   `json:"table"`
	Values []string `json:"values"`
	Stock  []Stock  `json:"stock,omitempty"`
	// Columns name the values of a log's line, since a log may be mapped anew at any time.
	Columns []string `json:"columns,omitempty"`
}

// Save returns the row as it is stored, or nil for no row.
func (r *Row) Save() *SavedRow {
	if r == nil {
		return nil
	}
	r.Unsaved = false
	saved := &SavedRow{Table: r.Table.Name, Values: make([]string, 0, len(r.Table.columns)), Stock: r.Stock}
	if !r.Table.Mirrored() {
		saved.Columns = r.Table.columns
	}
	for _, value := range r.Values.Unpack() {
		saved.Values = append(saved.Values, string('0'+rune(value.Type))+value.Text)
	}
	return saved
}

// Restore remembers a saved row again. [Mirror.Reread] must follow the last one.
func (m *Mirror) Restore(p *Plan, saved SavedRow) error {
	at := slices.IndexFunc(p.Tables, func(in *Table) bool { return in.Name == saved.Table })
	if saved.Columns != nil && (at < 0 || !p.Tables[at].headed || !slices.EqualFunc(saved.Columns, p.Tables[at].columns, strings.EqualFold)) {
		return nil // The line is forgotten, like those from before the ledger.
	}
	if at < 0 || len(saved.Values) != len(p.Tables[at].columns) || len(saved.Stock) != len(p.Tables[at].Volumes) ||
		slices.Contains(saved.Values, "") {
		return errors.New("it does not fit the mapping")
	}
	in, values := p.Tables[at], make(capture.Row, len(saved.Values))
	for i, value := range saved.Values {
		values[i] = capture.Value{Type: capture.Type(value[0] - '0'), Text: value[1:]}
	}
	r := &Row{Table: in, Key: keyOf(values, in.key), Values: in.pack(values), Stock: saved.Stock}
	m.put(r)
	return nil
}

// Reread works out again what is not saved with the rows: their remarks, and what they look up.
func (m *Mirror) Reread() {
	for _, r := range m.rows {
		m.reread(r)
	}
}

func (m *Mirror) reread(r *Row) {
	s := m.Scope(r.Values.Unpack())
	for _, source := range r.Table.Subjects {
		if source.Lists(s) {
			source.Read(s, Target{})
		}
	}
	for i, source := range r.Table.Volumes {
		_, _ = source.Read(s) // Its stock is saved, whatever this gives.
		source.Remember(&r.Stock[i], s)
	}
	r.counts = r.Table.headed && r.readLine(s)
	m.note(r, s.looked)
}
