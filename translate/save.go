package translate

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/translate/mapping"
)

// stateVersion is the version of the entries that Save gives. Each is JSON.
const stateVersion = 1

// The keys of the entries begin with these.
const (
	progressKey    = "translate/progress"
	subjectPrefix  = "translate/subject/"
	bookPrefix     = "translate/book/"
	rowPrefix      = "translate/row/"
	legPrefix      = "translate/leg/"
	movementPrefix = "translate/movement/"
)

// rowName identifies a row under any plan.
type rowName struct{ table, key string }

// unsaved is what has changed or gone since the last Save.
type unsaved struct {
	subjects  map[*subject]struct{}
	vessels   map[*vessel]struct{}
	rows      map[*mapping.Table]map[string]struct{}
	legs      map[*leg]struct{}
	movements map[*movement]struct{}
}

func newUnsaved() unsaved {
	return unsaved{
		subjects: map[*subject]struct{}{}, vessels: map[*vessel]struct{}{}, rows: map[*mapping.Table]map[string]struct{}{},
		legs: map[*leg]struct{}{}, movements: map[*movement]struct{}{},
	}
}

func (u *unsaved) row(t *mapping.Table, key string) {
	if u.rows[t] == nil {
		u.rows[t] = map[string]struct{}{}
	}
	u.rows[t][key] = struct{}{}
}

// Save gives the entries of the translator's state that have changed since the
// last call, with a nil value for one that has gone. They must be stored in one
// commit with the events appended so far. It must not be called between the parts
// of a transaction.
func (t *Translator) Save(put func(key string, value []byte) error) error {
	save := func(key string, value any, gone bool) {
		var data []byte
		if t.err == nil && !gone {
			data, t.err = json.Marshal(value)
		}
		if t.err == nil {
			t.err = put(key, data)
		}
	}
	changed := t.unsaved
	t.unsaved = newUnsaved()
	save(progressKey, t.progress, false)
	for s := range changed.subjects {
		save(subjectPrefix+string(s.Type)+"/"+s.ID, s, false)
	}
	for v := range changed.vessels {
		save(bookPrefix+v.ID, v, false)
	}
	for in, keys := range changed.rows {
		// After a snapshot under a new plan, the table may be one of the old plan's.
		index := slices.IndexFunc(t.plan.Tables, func(now *mapping.Table) bool { return now.Name == in.Name })
		for key := range keys {
			r := t.mirror.Row(index, key)
			save(rowPrefix+strconv.Quote(in.Name)+"/"+key, r.Saved(), r == nil)
		}
	}
	for l := range changed.legs {
		l.saved = true
		save(legPrefix+strconv.FormatInt(l.N, 10), l, l.queued == nil)
	}
	for m := range changed.movements {
		m.saved = true
		if !m.done {
			m.spellOut()
		}
		save(movementPrefix+strconv.FormatInt(m.N, 10), m, m.done)
	}
	return t.err
}

// spellOut makes a movement's citations independent of the plan.
func (m *movement) spellOut() {
	for i := range m.Cites {
		c := &m.Cites[i]
		*c = citation{Table: c.Table, Key: c.Key, Row: new(c.row())}
	}
}
