package postgres

import (
	"context"
	"slices"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/slab"
)

// decoder turns one connection's row messages into changes of the selected tables.
type decoder struct {
	tables []table
	prints []tableFingerprint
	// owners gives the selected tables that a member belongs to.
	owners map[uint32][]int
	// adopt finds the owners of a relation that the fingerprint does not know.
	adopt func(context.Context, *relation) ([]int, error)

	charset   charset
	relations map[uint32]*relation
	domains   map[uint32]spelling
	images    images
	space     slab.Slab
}

func newDecoder(tables []table, f fingerprint, adopt func(context.Context, *relation) ([]int, error)) *decoder {
	d := &decoder{tables: tables, adopt: adopt, relations: map[uint32]*relation{}, domains: map[uint32]spelling{}}
	d.setFingerprint(f)
	return d
}

func (d *decoder) setFingerprint(f fingerprint) {
	d.prints, d.owners = f.Tables, map[uint32][]int{}
	for i, t := range f.Tables {
		for _, m := range t.Members {
			d.owners[m.OID] = append(d.owners[m.OID], i)
		}
	}
	for _, r := range d.relations {
		r.targets, r.bound = nil, false
	}
}

// learn takes in a Relation or a Type message.
func (d *decoder) learn(kind byte, w *wire) {
	if kind == 'R' {
		r := w.relation(d.domains)
		r.name = d.charset.decode(r.name)
		for i, c := range r.columns {
			r.columns[i].name, r.columns[i].spelling = d.charset.decode(c.name), d.charset.spelling(c.spelling)
		}
		d.relations[r.oid] = r
		return
	}
	oid, base := w.domain()
	d.domains[oid] = base
}

// subjects returns the relations that a change message is about.
func subjects(op capture.Op, w *wire, oids []uint32) []uint32 {
	n := uint32(1)
	if op == capture.Truncate {
		n = w.uint32()
		w.byte() // CASCADE and RESTART IDENTITY
	}
	for ; n > 0 && !w.bad; n-- {
		oids = append(oids, w.uint32())
	}
	return oids
}

// concerns reports whether any of the relations is known to be selected.
func (d *decoder) concerns(oids []uint32) bool {
	return slices.ContainsFunc(oids, func(oid uint32) bool { return len(d.owners[oid]) > 0 })
}

// bind matches a relation's columns with the selected ones, by name. It does so
// at the first change that is wanted, as older ones may lack a column.
func (d *decoder) bind(ctx context.Context, oid uint32) (*relation, error) {
	r := d.relations[oid]
	if r == nil {
		return nil, errMalformed
	}
	if r.bound {
		return r, nil
	}
	if _, known := d.owners[oid]; !known {
		owners, err := d.adopt(ctx, r)
		if err != nil {
			return nil, err
		}
		d.owners[oid] = owners
	}
	for _, i := range d.owners[oid] {
		t, err := r.target(i, d.tables[i], d.prints[i].Key)
		if err != nil {
			return nil, err
		}
		r.targets = append(r.targets, t)
	}
	r.bound = true
	return r, nil
}

// decode appends what the rest of a change message means for the selected tables.
func (d *decoder) decode(ctx context.Context, op capture.Op, oids []uint32, w *wire, changes []capture.Change) ([]capture.Change, error) {
	if op == capture.Truncate {
		return d.truncate(ctx, oids, changes)
	}
	r, err := d.bind(ctx, oids[0])
	if err != nil || len(r.targets) == 0 {
		return changes, err
	}
	d.images = w.images(r, op, d.images)
	if w.bad {
		return changes, errMalformed
	}
	for _, t := range r.targets {
		if op != capture.Insert && !t.keyed {
			return changes, gap("the replica identity of table %s changed, so that the log does not say which row was meant", r.name)
		}
		before, after := r.row(t, d.images.old, &d.space), r.row(t, d.images.new, &d.space)
		changes = append(changes, capture.Change{Table: t.table, Op: op, Old: before, New: after})
	}
	return changes, nil
}

func (d *decoder) truncate(ctx context.Context, oids []uint32, changes []capture.Change) ([]capture.Change, error) {
	for _, oid := range oids {
		if _, err := d.bind(ctx, oid); err != nil {
			return changes, err
		}
	}
	for i, t := range d.tables {
		switch {
		case !slices.ContainsFunc(oids, func(oid uint32) bool { return slices.Contains(d.owners[oid], i) }):
		case d.emptied(i, oids):
			changes = append(changes, capture.Change{Table: i, Op: capture.Truncate})
		case !t.ChangesOnly:
			return changes, gap("a partition or child of table %q was truncated, and the log does not say which rows it held", t.Table)
		}
	}
	return changes, nil
}

// emptied reports whether truncating these relations leaves a table no rows.
func (d *decoder) emptied(table int, oids []uint32) bool {
	members := d.prints[table].Members
	if members[0].Partitioned && slices.Contains(oids, members[0].OID) {
		return true
	}
	for oid, owners := range d.owners {
		if slices.Contains(owners, table) && !slices.Contains(oids, oid) &&
			!slices.ContainsFunc(members, func(m memberFingerprint) bool { return m.OID == oid && m.Partitioned }) {
			return false
		}
	}
	return true
}

// adopter returns a decoder's adopt. A relation that is new to us is a new
// partition, or else a table that an owner's publication has besides ours.
func (s *Source) adopter(tables []table, f fingerprint) func(context.Context, *relation) ([]int, error) {
	partitioned := slices.ContainsFunc(f.Tables, func(t tableFingerprint) bool { return t.Members[0].Partitioned })
	return func(ctx context.Context, r *relation) ([]int, error) {
		if !partitioned {
			return nil, nil
		}
		d, err := s.connect(ctx)
		if err != nil {
			return nil, err
		}
		defer d.close()
		var itself table
		if err := d.QueryRow(ctx, "SELECT $1::oid::regclass::text", r.oid).Scan(&itself.ref); err != nil {
			return nil, err
		}
		c, err := d.readCatalog(ctx, s.names.publication, append(slices.Clone(tables), itself))
		if err != nil {
			return nil, err
		}
		var owners []int
		for i, t := range c.tables[:len(tables)] {
			if slices.ContainsFunc(t.members, func(m member) bool { return m.OID == r.oid }) {
				owners = append(owners, i)
			}
		}
		itself = c.tables[len(tables)]
		if len(owners) == 0 &&
			(len(itself.members) == 0 || itself.root().Listing == "" && !itself.root().Partition) {
			return nil, gap("the log has changes of %s, which may have been a partition of a mapped table and is none now", r.name)
		}
		return owners, nil
	}
}
