package lineage

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// Scope says when a question is asked of. The zero Scope is the present.
type Scope struct {
	// AsOf is the last event time that counts, and KnownAt the last recorded time.
	AsOf, KnownAt *time.Time
}

// timeline gives the states of bodies as the ledger knew them at event upTo.
//
// The file has what is known now. That holds for an earlier ledger too, until the
// earliest time that a later event speaks of. From that cut on, the states are
// those of a temporary file.
type timeline struct {
	store *projection.Store
	file  *file
	upTo  int64
	asOf  *time.Time

	cut    moment
	redone *file
}

// askOf is ask for a scope.
func (x *Index) askOf(ctx context.Context, scope Scope, query func(*timeline) error) error {
	return x.ask(ctx, func(f *file, head int64) (err error) {
		t := &timeline{store: x.store, file: f, upTo: head, asOf: scope.AsOf}
		if scope.KnownAt == nil {
			return query(t)
		}
		if t.upTo, err = x.store.SeqAt(scope.KnownAt); err != nil {
			return err
		}
		t.upTo = min(t.upTo, head)
		changed, err := x.store.EarliestAfter(t.upTo)
		if err != nil {
			return err
		} else if changed == nil {
			return query(t)
		}
		redone, err := openFile("")
		if err != nil {
			return err
		}
		defer redone.Close()
		return redone.Transact("BEGIN", func() error {
			q := projection.Query{UpToSeq: t.upTo, After: new(changed.Add(-time.Microsecond)), Until: scope.AsOf}
			cut := endOf(q.After)
			if err := x.build(ctx, redone, q, func(b body) (state, error) { return t.before(b, cut) }); err != nil {
				return err
			}
			t.cut, t.redone = cut, redone
			return query(t)
		})
	})
}

// before returns a body's last state before a moment.
func (t *timeline) before(b body, m moment) (state, error) {
	if t.redone != nil && m.compare(t.cut) > 0 {
		if s, err := t.redone.before(b, m); err != nil || s.exists() {
			return s, err
		}
		m = t.cut
	}
	return t.file.before(b, m)
}

// following returns a body's first movement after a moment, or else the zero moment.
func (t *timeline) following(b body, m moment) (moment, error) {
	next, err := t.file.following(b, m)
	if t.redone == nil || err != nil || next.seq != 0 && next.compare(t.cut) < 0 {
		return next, err
	}
	return t.redone.following(b, m)
}

// held returns what a body held before a moment.
func (t *timeline) held(b body, m moment) (contents, error) {
	s, err := t.before(b, m)
	if err != nil {
		return contents{}, err
	}
	return s.contents()
}

// cellarBefore returns what some bodies held before a moment.
func (t *timeline) cellarBefore(bodies []body, m moment) (cellar, error) {
	return cellarOf(bodies, func(b body) (state, error) { return t.before(b, m) })
}

// cellarOf returns what some bodies hold in the states that stateOf gives.
func cellarOf(bodies []body, stateOf func(body) (state, error)) (cellar, error) {
	c := make(cellar, len(bodies))
	for _, b := range bodies {
		s, err := stateOf(b)
		if err == nil {
			c[b], err = s.contents()
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// vessel returns the wine of each body in a vessel at the end of the scope, and
// the vessel's book. The wine adds up to the book, unless that is below zero.
func (t *timeline) vessel(id string) (wine map[body]parcel, book ledger.Volume, err error) {
	bodies := []body{{vessel: id}}
	if id == unplaced {
		holdings, err := t.holdings(id)
		if err != nil {
			return nil, 0, err
		}
		bodies = bodies[:0]
		for _, h := range holdings {
			bodies = append(bodies, body{id, h.LotID})
		}
	}
	c, err := t.cellarBefore(bodies, endOf(t.asOf))
	var there ledger.Volume
	for _, held := range c {
		there, book = there+held.wine.total(), book+held.wine.total()-held.owed
	}
	// Only unplaced wine can be there under one lot, and owed under another.
	wine, divider := map[body]parcel{}, share.Divide(max(0, book), there)
	for _, b := range bodies {
		wine[b] = c[b].wine.scaled(divider.Share(c[b].wine.total()))
	}
	return wine, book, err
}

// holdings returns the labels in one vessel or, without an id, in all.
func (t *timeline) holdings(vesselID string) ([]projection.Holding, error) {
	if t.upTo == 0 {
		return nil, nil
	}
	return t.store.Holdings(projection.Scope{VesselID: vesselID, AsOf: t.asOf, UpToSeq: t.upTo})
}
