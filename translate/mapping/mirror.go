package mapping

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/vm"

	"github.com/cellarledger/cellarledger/capture"
)

// Mirror remembers the source's rows. Logs give a row's new values at best, and
// only the mirror knows what they replaced. So the app's tables need no change.
type Mirror struct {
	rows map[rowID]*Row
	// spellings has the rows that others may point to under their folded key, unless that is their key.
	spellings map[rowID][]*Row
	// readers are, for each folded key that was looked up, the rows that did so.
	readers map[rowID]map[*Row]struct{}
	// Touched are the rows of the transaction under way, in order.
	Touched []*Row
	// deleted are those of them that were looked up, and are gone.
	deleted map[rowID]bool
	// hidden are the rows that have lost their key to another in it.
	hidden map[rowID][]hiddenRow

	// Failures is nil, unless someone wants to know of them.
	Failures Failures
	zone     *time.Location
	machine  vm.VM
	// pass and line are used again and again, by ScopeOf and Statement.
	pass, line Scope
}

type rowID struct {
	table int
	key   string
}

// Row is a remembered row of the source.
type Row struct {
	Table  *Table
	Key    string
	Values Packed // empty once deleted
	// Stock has an entry for each of the table's volume sources.
	Stock  []Stock
	looked []rowID
	// counts says that a line of a log states work.
	counts bool
	// Unsaved says that the row is known to have changed since [Row.Save].
	Unsaved bool
	// Was is set while the row is part of the transaction under way.
	Was *Former
}

// Former is a row as it was before the transaction under way.
type Former struct {
	Key    string
	Values Packed
	// Inserted says that the row under this key is a new one.
	Inserted bool
	// looked gathers what the row looks up now.
	looked []rowID
}

func (r *Row) id() rowID { return rowID{r.Table.index, r.Key} }

func compareRows(a, b *Row) int {
	return cmp.Or(cmp.Compare(a.Table.Name, b.Table.Name), cmp.Compare(a.Key, b.Key))
}

// NewMirror returns a mirror without rows, which reads times in a zone.
func NewMirror(zone *time.Location) *Mirror {
	return &Mirror{
		rows: map[rowID]*Row{}, spellings: map[rowID][]*Row{}, readers: map[rowID]map[*Row]struct{}{},
		hidden: map[rowID][]hiddenRow{}, zone: zone,
	}
}

// Scope begins the reading of some values.
func (m *Mirror) Scope(values capture.Row) *Scope { return &Scope{Row: values, mirror: m} }

// ScopeOf begins another pass over a touched row, and ends the last.
func (m *Mirror) ScopeOf(r *Row) *Scope {
	m.pass = Scope{Row: r.Values.unpackInto(m.pass.Row), mirror: m, looked: r.Was.looked}
	return &m.pass
}

// Statement reads a row of a log.
func (m *Mirror) Statement(r *LogRow) (Statement, error) {
	m.line = Scope{Row: r.Values.unpackInto(m.line.Row), mirror: m}
	return r.Table.Statement(&m.line)
}

// Row returns a remembered row of the plan's table with an index, or nil.
func (m *Mirror) Row(table int, key string) *Row { return m.rows[rowID{table, key}] }

// find returns the row that a field points to, or nil: that with the very key, or else the nearest whose key is equal to it.
func (m *Mirror) find(t *Table, key string) *Row {
	if r := m.rows[rowID{t.index, key}]; r != nil && r.Values != "" {
		return r
	}
	folded := t.anySpelling(key)
	equal := append([]*Row{m.rows[folded]}, m.spellings[folded]...)
	equal = slices.DeleteFunc(equal, func(r *Row) bool { return r == nil || r.Values == "" })
	nearest, _ := capture.Nearest(key, equal, func(r *Row) string { return r.Key })
	return nearest
}

func (m *Mirror) put(r *Row) {
	m.rows[r.id()] = r
	if folded := r.Table.anySpelling(r.Key); folded != r.id() {
		m.spellings[folded] = append(m.spellings[folded], r)
	}
}

// drop forgets a row, but not one that has taken its key.
func (m *Mirror) drop(r *Row) {
	if m.rows[r.id()] == r {
		delete(m.rows, r.id())
	}
	folded := r.Table.anySpelling(r.Key)
	if others := slices.DeleteFunc(m.spellings[folded], func(other *Row) bool { return other == r }); len(others) > 0 {
		m.spellings[folded] = others
	} else {
		delete(m.spellings, folded)
	}
}

// Sorted returns all rows, by table and key.
func (m *Mirror) Sorted() []*Row { return slices.SortedFunc(maps.Values(m.rows), compareRows) }

// KeepLookups carries what one pass over a touched row has looked up into the next.
func (r *Row) KeepLookups(s *Scope) { r.Was.looked = s.looked }

// touch returns a row as part of the transaction under way. One that is not
// remembered is made, without values.
func (m *Mirror) touch(t *Table, key string) *Row {
	r := m.rows[rowID{t.index, key}]
	if r == nil {
		// The key may be a piece of a larger text of the source's, which must not be kept.
		r = &Row{Table: t, Key: strings.Clone(key), Stock: make([]Stock, len(t.Volumes))}
		m.put(r)
	}
	if r.Was == nil {
		r.Was = &Former{Key: r.Key, Values: r.Values}
		m.Touched = append(m.Touched, r)
	}
	return r
}

// Apply takes in one change. [Mirror.Settle] must follow a transaction's last.
func (m *Mirror) Apply(t *Table, change capture.Change) error {
	switch change.Op {
	case capture.Truncate:
		m.truncate(t)
		return nil
	case capture.Insert:
		m.insert(t, change.New)
		return nil
	}
	id := rowID{t.index, t.keyBefore(change)}
	hidden, another, err := m.another(t, id, change)
	switch {
	case err != nil:
		return err
	case change.Op == capture.Delete:
		if !another && m.rows[id] != nil {
			m.touch(t, id.key).Values = ""
		}
	case another && hidden.row == nil:
		m.insert(t, fill(change.New, change.Old))
	case another:
		values := fill(change.New, change.Old)
		hidden.row.Values = t.pack(values)
		m.move(hidden.row, keyOf(values, t.key))
	default:
		r := m.touch(t, id.key)
		values := fill(fill(change.New, r.Values.Unpack()), change.Old)
		r.Values = t.pack(values)
		if moved := keyOf(values, t.key); moved != id.key {
			m.move(r, moved)
		}
	}
	return nil
}

func (m *Mirror) truncate(t *Table) {
	maps.DeleteFunc(m.hidden, func(id rowID, _ []hiddenRow) bool { return id.table == t.index })
	for _, r := range m.Sorted() {
		if r.Table == t {
			m.touch(t, r.Key).Values = ""
		}
	}
}

func (m *Mirror) insert(t *Table, values capture.Row) {
	r := m.touch(t, keyOf(values, t.key))
	m.hide(r, false)
	r.Values, r.Was.Inserted = t.pack(values), true
}

// move puts a touched row under a key.
func (m *Mirror) move(r *Row, key string) {
	m.drop(r)
	if m.rows[rowID{r.Table.index, key}] != nil {
		other := m.touch(r.Table, key)
		m.hide(other, true)
		other.Values = ""
	}
	r.Key = strings.Clone(key)
	m.put(r)
}

// TouchReaders adds to the transaction the rows that looked up one that changed.
func (m *Mirror) TouchReaders() {
	var readers []*Row
	m.deleted = nil
	for _, r := range m.Touched {
		if r.Table.lookedUp && r.Values != r.Was.Values {
			m.noteIfDeleted(r)
			readers = slices.AppendSeq(readers, maps.Keys(m.readers[r.Table.anySpelling(r.Key)]))
			readers = slices.AppendSeq(readers, maps.Keys(m.readers[r.Table.anySpelling(r.Was.Key)]))
		}
	}
	slices.SortFunc(readers, compareRows)
	for _, r := range readers {
		if r.Was == nil {
			m.touch(r.Table, r.Key)
		}
	}
}

func (m *Mirror) noteIfDeleted(r *Row) {
	if !r.Table.isHeading() || m.find(r.Table, r.Key) != nil {
		return
	}
	if m.deleted == nil {
		m.deleted = map[rowID]bool{}
	}
	m.deleted[r.Table.anySpelling(r.Key)] = true
}

// note records what a row has looked up, in place of what it had.
func (m *Mirror) note(r *Row, looked []rowID) {
	for _, id := range r.looked {
		delete(m.readers[id], r)
		if len(m.readers[id]) == 0 {
			delete(m.readers, id)
		}
	}
	r.looked = looked
	for _, id := range looked {
		if m.readers[id] == nil {
			m.readers[id] = map[*Row]struct{}{}
		}
		m.readers[id][r] = struct{}{}
	}
}

// Release ends a row's part in the transaction, and forgets it unless it is needed.
func (m *Mirror) Release(r *Row, s *Scope) {
	r.Was = nil
	if r.Values != "" && r.Table.Needs(s) {
		m.note(r, s.looked)
		return
	}
	m.note(r, nil)
	m.drop(r)
}
