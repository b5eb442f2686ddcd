package lineage

import (
	"cmp"
	"time"

	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// chooseHeld marks what part chooses of each body in a vessel.
func (t *tracer) chooseHeld(vesselID string, part func(body, parcel) parcel) error {
	bodies, _, err := t.vessel(vesselID)
	for b, wine := range bodies {
		t.marked[b] = part(b, wine)
		t.sinks.addVessel(b, t.marked[b])
		err = cmp.Or(err, t.scheduleNext(b, endOf(t.asOf)))
	}
	return err
}

// choosePassing marks all wine that is in the vessel in question, at the start
// and after each movement. Wine that comes back is marked already, so it counts once.
func (t *tracer) choosePassing() error {
	mark := func(b body, wine parcel) {
		t.sources.addVessel(b, wine.minus(t.marked[b]))
		t.marked[b] = wine
	}
	t.after = func(_ *movement.Movement, c cellar) {
		for b, held := range c {
			if b.vessel == t.VesselID {
				mark(b, held.wine)
			}
		}
	}
	if t.Since != nil {
		start := *t.timeline
		start.asOf = new(t.Since.Add(-time.Microsecond))
		bodies, _, err := start.vessel(t.VesselID)
		if err != nil {
			return err
		}
		for b, wine := range bodies {
			mark(b, wine)
		}
	}
	entries, err := t.store.History(t.VesselID)
	for _, e := range entries {
		if e.Seq > t.upTo || len(e.Postings) == 0 || e.Kind == ledger.KindReversal || t.Since != nil && e.EventTime.Before(*t.Since) {
			continue
		}
		m, err := movement.Of(t.store, e, t.upTo)
		if err != nil {
			return err
		}
		t.due.add(momentOf(m))
	}
	return err
}
