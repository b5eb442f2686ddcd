package translate

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// stateVersion is the version of the entries that Save gives. Each is JSON.
// Version 1 is the same, without shelved holdings and entries in pieces.
const stateVersion = 2

// The keys of the entries begin with these.
const (
	progressKey    = "translate/progress"
	subjectPrefix  = "translate/subject/"
	bookPrefix     = "translate/book/"
	shelfPrefix    = "translate/shelf/"
	piecePrefix    = "translate/piece/"
	rowPrefix      = "translate/row/"
	legPrefix      = "translate/leg/"
	movementPrefix = "translate/movement/"
)

// rowName identifies a row under any plan.
type rowName struct{ table, key string }

// unsaved is what has changed or gone since the last Save.
type unsaved struct {
	subjects  map[*subject]struct{}
	vessels   []*vessel
	rows      map[*mapping.Table]map[string]struct{}
	legs      map[*leg]struct{}
	movements map[*movement]struct{}
}

func newUnsaved() unsaved {
	return unsaved{
		subjects: map[*subject]struct{}{}, rows: map[*mapping.Table]map[string]struct{}{},
		legs: map[*leg]struct{}{}, movements: map[*movement]struct{}{},
	}
}

// row notes that a row has changed, under its key and any that it had before the transaction under way.
func (u *unsaved) row(r *mapping.Row) {
	rekeyed := r.Was != nil && r.Was.Key != r.Key
	if r.Unsaved && !rekeyed {
		return
	}
	if u.rows[r.Table] == nil {
		u.rows[r.Table] = map[string]struct{}{}
	}
	if rekeyed {
		u.rows[r.Table][r.Was.Key] = struct{}{}
	}
	u.rows[r.Table][r.Key] = struct{}{}
	r.Unsaved = true
}

// touchVessel notes that a vessel's book has changed.
func (t *Translator) touchVessel(v *vessel) {
	if !v.unsaved {
		v.unsaved = true
		t.unsaved.vessels = append(t.unsaved.vessels, v)
	}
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
			t.err = t.putPieces(put, key, data)
		}
	}
	changed := t.unsaved
	t.unsaved = newUnsaved()
	save(progressKey, t.progress, false)
	for s := range changed.subjects {
		save(subjectPrefix+string(s.Type)+"/"+s.ID, s, false)
	}
	for _, v := range changed.vessels {
		v.unsaved = false
		save(bookPrefix+v.ID, v, false)
		v.SaveShelf(func(h book.Holding, gone bool) {
			save(shelfPrefix+strconv.Quote(v.ID)+"/"+h.Lot, shelved{v.ID, h}, gone)
		})
	}
	for in, keys := range changed.rows {
		// After a snapshot under a new plan, the table may be one of the old plan's.
		index := slices.IndexFunc(t.plan.Tables, func(now *mapping.Table) bool { return now.Name == in.Name })
		prefix := rowPrefix + strconv.Quote(in.Name) + "/"
		for key := range keys {
			r := t.mirror.Row(index, key)
			save(prefix+key, r.Save(), r == nil)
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

// shelved is the entry of a holding that is not at hand.
type shelved struct {
	Vessel string `json:"vessel"`
	book.Holding
}

// pieceBytes keeps an entry within what a log takes. One transaction may change any number of lots or vessels.
const pieceBytes = 512 << 10

// pieceKey is the key of an entry's nth piece after its first.
func pieceKey(key string, n int) string { return piecePrefix + strconv.Itoa(n) + "/" + key }

// putPieces puts an entry in as many pieces as it needs, and forgets those that it needs no more.
func (t *Translator) putPieces(put func(string, []byte) error, key string, data []byte) error {
	had := t.pieces[key]
	if had == 0 && len(data) <= pieceBytes {
		return put(key, data)
	}
	pieces := slices.Collect(slices.Chunk(data, pieceBytes))
	t.pieces[key] = len(pieces) - 1
	if len(pieces) <= 1 {
		delete(t.pieces, key)
	}
	for len(pieces) <= had {
		pieces = append(pieces, nil)
	}
	err := put(key, pieces[0])
	for n := 1; n < len(pieces) && err == nil; n++ {
		err = put(pieceKey(key, n), pieces[n])
	}
	return err
}

// joinPieces returns an entry whole.
func (t *Translator) joinPieces(state map[string][]byte, key string) []byte {
	data := slices.Clip(state[key])
	for n := 1; len(data) == n*pieceBytes && state[pieceKey(key, n)] != nil; n++ {
		data, t.pieces[key] = append(data, state[pieceKey(key, n)]...), n
	}
	return data
}

// spellOut makes a movement's citations independent of the plan.
func (m *movement) spellOut() {
	for i := range m.Cites {
		c := &m.Cites[i]
		*c = citation{Table: c.Table, Key: c.Key, Row: new(c.row())}
	}
}
