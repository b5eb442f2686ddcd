package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/slab"
)

// This file reads the rows of pgoutput's protocol, version 1. pglogrepl would
// allocate for every column, selected or not, and panics on a short message.

// epochMicros is the start of the year 2000, from which the server counts.
const epochMicros = 946_684_800_000_000

func serverTime(micros int64) time.Time { return time.UnixMicro(epochMicros + micros).UTC() }

var errMalformed = errors.New("the source sent a replication message that cellar cannot read: " +
	"please report this, with the server's version")

// wire reads a message from the front. Past the end it gives zeros and is marked bad.
type wire struct {
	rest []byte
	bad  bool
}

func (w *wire) take(n int) []byte {
	if n < 0 || n > len(w.rest) {
		w.rest, w.bad = nil, true
		return make([]byte, 8)
	}
	taken := w.rest[:n]
	w.rest = w.rest[n:]
	return taken
}

func (w *wire) byte() byte     { return w.take(1)[0] }
func (w *wire) uint16() int    { return int(binary.BigEndian.Uint16(w.take(2))) }
func (w *wire) uint32() uint32 { return binary.BigEndian.Uint32(w.take(4)) }
func (w *wire) lsn() lsn       { return lsn(binary.BigEndian.Uint64(w.take(8))) }
func (w *wire) time() int64    { return int64(binary.BigEndian.Uint64(w.take(8))) }

func (w *wire) string() string {
	text := string(w.take(bytes.IndexByte(w.rest, 0)))
	w.take(1)
	return text
}

// relation is a member as the log last described it.
type relation struct {
	oid     uint32
	name    string
	columns []logColumn
	full    bool // whether its replica identity is the whole row

	targets []target
	bound   bool // whether targets is set
}

type logColumn struct {
	name string
	key  bool
	spelling
}

// relation reads a Relation message. domains has the types that came before it.
func (w *wire) relation(domains map[uint32]spelling) *relation {
	r := &relation{oid: w.uint32(), name: w.string() + "." + w.string(), full: string(w.byte()) == identityFull}
	for n := w.uint16(); n > 0 && !w.bad; n-- {
		c := logColumn{key: w.byte()&1 != 0, name: w.string()}
		typ, known := w.uint32(), false
		if c.spelling, known = domains[typ]; !known {
			c.spelling = spellingOf(typ)
		}
		w.take(4) // the type's modifier
		r.columns = append(r.columns, c)
	}
	return r
}

// domain reads a Type message, which has the name of the type's base.
func (w *wire) domain() (uint32, spelling) {
	oid, schema, name := w.uint32(), w.string(), w.string()
	if schema != "" { // not pg_catalog
		return oid, asText
	}
	return oid, spellingNamed(name)
}

// target is a selected table that a relation's rows belong to.
type target struct {
	table   int
	columns []int // where the relation has each selected column
	keyed   bool  // whether the log identifies old rows by the table's key
}

func (r *relation) target(index int, t table, key []string) (target, error) {
	bound := target{table: index}
	for _, name := range t.Columns {
		i := slices.IndexFunc(r.columns, func(c logColumn) bool { return c.name == name })
		if i < 0 {
			return target{}, gap("the log has changes of table %q without its column %q, which was renamed, dropped or not there yet: "+
				"map the column that holds the value now", t.Table, name)
		}
		bound.columns = append(bound.columns, i)
	}
	bound.keyed = r.full || len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool {
		return !slices.ContainsFunc(r.columns, func(c logColumn) bool { return c.key && c.name == name })
	})
	return bound, nil
}

// The kinds of a field.
const (
	fieldNull      = 'n'
	fieldUnchanged = 'u' // a TOAST value
	fieldText      = 't'
)

type field struct {
	kind byte
	text []byte
}

// tuple appends the fields of one row of r.
func (w *wire) tuple(r *relation, fields []field) []field {
	w.bad = w.uint16() != len(r.columns) || w.bad
	for range r.columns {
		f := field{kind: w.byte()}
		if f.kind == fieldText {
			f.text = w.take(int(w.uint32()))
		} else if f.kind != fieldNull && f.kind != fieldUnchanged {
			w.bad = true
		}
		fields = append(fields, f)
	}
	return fields
}

// images are the rows in an Insert, Update or Delete message.
type images struct{ old, new []field }

// images reads a change's rows, reusing the space of the last ones.
func (w *wire) images(r *relation, op capture.Op, last images) images {
	rows := images{last.old[:0], last.new[:0]}
	kind := w.byte()
	if kind == 'K' || kind == 'O' {
		rows.old = w.tuple(r, rows.old)
		for i, c := range r.columns {
			if kind == 'K' && !c.key {
				rows.old[i].kind = fieldUnchanged // It is sent as NULL, which it need not have been.
			}
		}
		if op == capture.Delete {
			return rows
		}
		kind = w.byte()
	}
	w.bad = w.bad || kind != 'N' || op == capture.Delete
	rows.new = w.tuple(r, rows.new)
	for i, old := range rows.old {
		if rows.new[i].kind == fieldUnchanged {
			rows.new[i] = old // Without this, a long key would be Missing.
		}
	}
	return rows
}

// row picks a target's columns out of fields.
func (r *relation) row(t target, fields []field, space *slab.Slab) capture.Row {
	if len(fields) == 0 {
		return nil
	}
	row := space.Row(len(t.columns))
	for i, column := range t.columns {
		switch f := fields[column]; f.kind {
		case fieldNull:
			row[i].Type = capture.Null
		case fieldText:
			row[i] = r.columns[column].value(space.Text(f.text))
		}
	}
	return row
}
