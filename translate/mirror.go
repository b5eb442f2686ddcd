package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/vm"

	"github.com/cellarledger/cellarledger/capture"
)

// mirror remembers the source's rows. Logs give a row's new values at best, and
// only the mirror knows what they replaced. So the app's tables need no change.
type mirror struct {
	rows map[rowID]*row
	// readers are, for each row that was looked up, the rows that did so.
	readers map[rowID]map[*row]struct{}
	// touched are the rows of the transaction under way, in order.
	touched []*row

	zone    *time.Location
	machine vm.VM
	pass    scope
}

type rowID struct {
	table int
	key   string
}

type row struct {
	table  *table
	key    string
	values packed // empty once deleted
	// stock has an entry for each of the table's volume sources.
	stock  []stock
	looked []rowID
	// was is set while the row is part of the transaction under way.
	was *former
}

// former is a row as it was before the transaction under way.
type former struct {
	key    string
	values packed
	// inserted says that the row under this key is a new one.
	inserted bool
	// looked gathers what the row looks up now.
	looked []rowID
}

func (r *row) id() rowID { return rowID{r.table.index, r.key} }

func compareRows(a, b *row) int {
	return cmp.Or(cmp.Compare(a.table.name, b.table.name), cmp.Compare(a.key, b.key))
}

func newMirror(zone *time.Location) *mirror {
	return &mirror{rows: map[rowID]*row{}, readers: map[rowID]map[*row]struct{}{}, zone: zone}
}

func (m *mirror) scope(values capture.Row) *scope { return &scope{row: values, mirror: m} }

// scopeOf begins another pass over a touched row, and ends the last.
func (m *mirror) scopeOf(r *row) *scope {
	m.pass = scope{row: r.values.unpackInto(m.pass.row), mirror: m, looked: r.was.looked}
	return &m.pass
}

// touch returns a row as part of the transaction under way. One that is not
// remembered is made, without values.
func (m *mirror) touch(t *table, key string) *row {
	r := m.rows[rowID{t.index, key}]
	if r == nil {
		// The key may be a piece of a larger text of the source's, which must not be kept.
		r = &row{table: t, key: strings.Clone(key), stock: make([]stock, len(t.volumes))}
		m.rows[r.id()] = r
	}
	if r.was == nil {
		r.was = &former{key: r.key, values: r.values}
		m.touched = append(m.touched, r)
	}
	return r
}

// apply takes in one change. It fails if an inserted row's key is taken.
func (m *mirror) apply(t *table, change capture.Change) error {
	if change.Op == capture.Truncate {
		for _, r := range slices.SortedFunc(maps.Values(m.rows), compareRows) {
			if r.table == t {
				m.touch(t, r.key).values = ""
			}
		}
		return nil
	}
	key := t.keyBefore(change)
	if change.Op == capture.Delete {
		if m.rows[rowID{t.index, key}] != nil {
			m.touch(t, key).values = ""
		}
		return nil
	}
	r := m.touch(t, key)
	values := change.New
	switch {
	case change.Op == capture.Update:
		values = fill(fill(values, r.values.unpack()), change.Old)
	case r.values != "" && len(t.schema.Key) == 0:
		return fmt.Errorf("two rows of table %s have the key %q: under `key`, name columns that no two rows share", t.name, key)
	default:
		r.was.inserted = true
	}
	r.values = t.pack(values)
	if moved := keyOf(values, t.key); moved != key {
		if m.rows[rowID{t.index, moved}] != nil {
			m.touch(t, moved).values = ""
		}
		delete(m.rows, r.id())
		r.key = strings.Clone(moved)
		m.rows[r.id()] = r
	}
	return nil
}

// touchReaders adds to the transaction the rows that looked up one that changed.
func (m *mirror) touchReaders() {
	var readers []*row
	for _, r := range m.touched {
		if r.table.lookedUp && r.values != r.was.values {
			readers = slices.AppendSeq(readers, maps.Keys(m.readers[r.id()]))
			readers = slices.AppendSeq(readers, maps.Keys(m.readers[rowID{r.table.index, r.was.key}]))
		}
	}
	slices.SortFunc(readers, compareRows)
	for _, r := range readers {
		if r.was == nil {
			m.touch(r.table, r.key)
		}
	}
}

// note records what a row has looked up, in place of what it had.
func (m *mirror) note(r *row, looked []rowID) {
	for _, id := range r.looked {
		if delete(m.readers[id], r); len(m.readers[id]) == 0 {
			delete(m.readers, id)
		}
	}
	r.looked = looked
	for _, id := range looked {
		if m.readers[id] == nil {
			m.readers[id] = map[*row]struct{}{}
		}
		m.readers[id][r] = struct{}{}
	}
}

// release ends a row's part in the transaction, and forgets it unless it is needed.
func (m *mirror) release(r *row, s *scope) {
	r.was = nil
	if r.values != "" && r.table.needs(s) {
		m.note(r, s.looked)
		return
	}
	m.note(r, nil)
	if m.rows[r.id()] == r {
		delete(m.rows, r.id())
	}
}
