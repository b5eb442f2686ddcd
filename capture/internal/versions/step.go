package versions

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
)

// step is what leads from one state to the next.
type step struct {
	state   *state
	changes []capture.Change
	notes   map[string][]byte
}

// step takes the version for true.
func (r *reading) step() step {
	if r.Unchanged {
		return step{state: r.from}
	}
	next := *r.from
	next.Format, next.Of, next.Mark, next.Tables = format, r.Of, r.Mark, map[string]known{}
	s := step{state: &next, notes: map[string][]byte{}}
	for i, t := range r.tables {
		if t.away() {
			next.Tables[t.Table] = t.was
			continue
		}
		s.changes = append(append(s.changes, t.deletes(i)...), t.changes...)
		now := known{Columns: t.Columns, Key: t.Key, rows: t.now}
		if t.ChangesOnly && r.recent > 0 {
			t.bound(&now, r.recent, r.Time)
		}
		next.Tables[t.Table] = now
		writePages(s.notes, t.Table, r.from.Tables[t.Table].rows, now.rows)
	}
	if r.from.fresh() {
		next.advance(r.Label, r.Time.UTC().String(), nil)
	} else if len(s.changes) > 0 {
		next.N++
		next.advance(r.Label, r.from.Digest, s.changes)
	}
	return s
}

// deletes gives the remembered rows that are gone, in the order of their keys.
func (t *table) deletes(index int) (changes []capture.Change) {
	if !t.found || t.Latest {
		return nil
	}
	var gone []string
	for key := range t.was.rows {
		if _, has := t.now[key]; !has {
			gone = append(gone, key)
		}
	}
	slices.Sort(gone)
	for _, key := range gone {
		old := make(capture.Row, len(t.Columns))
		for i, value := range unpack(key) {
			old[t.key[i]] = value
		}
		changes = append(changes, capture.Change{Table: index, Op: capture.Delete, Old: old})
	}
	return changes
}

// advance gives the state its position. A count alone would not do: after a crash the
// same count may stand for other changes, as the version that was lost is gone for good.
func (s *state) advance(label, before string, changes []capture.Change) {
	digest := sha256.New()
	digest.Write([]byte(before))
	var data []byte
	for _, change := range changes {
		data = fmt.Appendf(data[:0], "%d %d;", change.Table, change.Op)
		for _, value := range slices.Concat(change.Old, change.New) {
			data = pack(data, value)
		}
		digest.Write(data)
	}
	s.Digest = hex.EncodeToString(digest.Sum(nil)[:8])
	s.position = strings.TrimSpace(fmt.Sprintf("%s %d-%s", label, s.N, s.Digest))
}
