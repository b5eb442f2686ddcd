package lineage

import (
	"context"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/query/lineage/movement"
	"github.com/cellarledger/cellarledger/ledger"
)

// leastFollowed is the part of a millilitre below which traces are followed no further. Each
// movement rounds by more than that.
const leastFollowed = 0.25

// unpooler finds the lots in some traces, by going back to where each was pooled. So the
// file needs no attributes, and a correction of one changes nothing in it.
type unpooler struct {
	*timeline
	due *agenda
	// sought is how many millilitres are made up as each body's traces were, at the time
	// that the walk has come back to. Nothing is rounded on the way.
	sought map[body]float64
	// found has the millilitres of each lot.
	found map[string]float64
}

// unpooled returns the wine that some bodies hold at the end of the scope, with lots in place of its traces.
func (t *timeline) unpooled(ctx context.Context, bodies map[body]parcel) (wine parcel, err error) {
	u := unpooler{timeline: t, due: newAgenda(true), sought: map[body]float64{}, found: map[string]float64{}}
	for b, held := range bodies {
		wine = wine.plus(held)
		u.sought[b] = float64(held.of(tracesLot))
		last, err := t.before(b, endOf(t.asOf))
		if err != nil {
			return nil, err
		}
		u.scheduleNext(b, last)
	}
	if err := u.due.each(ctx, u.visit); err != nil {
		return nil, err
	}
	pooled := wine.of(tracesLot)
	return wine.minus(single(tracesLot, pooled)).plus(u.lots(pooled)), nil
}

// scheduleNext puts the movement that left a body in a state on the agenda, if enough is sought there.
func (u *unpooler) scheduleNext(b body, last state) {
	if u.sought[b] < leastFollowed {
		delete(u.sought, b)
	} else {
		u.due.add(last.at)
	}
}

func (u *unpooler) visit(at moment) error {
	m, err := movement.Load(u.store, at.seq, u.upTo)
	if err != nil {
		return err
	}
	_, rest := m.Evaporated()
	sources, sinks := sidesOf(rest)
	// Traces are made up alike before and after some are drawn, so only a filling is mixed again.
	fills := slices.ContainsFunc(sinks, func(s side) bool { return u.sought[s.body] != 0 })
	drawnOn := map[body]bool{}
	for _, s := range sources {
		drawnOn[s.body] = fills
	}
	// What the other bodies held changes nothing for these, and a topping has many others.
	bodies := slices.DeleteFunc(bodiesOf(m.Postings), func(b body) bool { return !drawnOn[b] && u.sought[b] == 0 })
	states := make(map[body]state, len(bodies))
	for _, b := range bodies {
		if states[b], err = u.before(b, at); err != nil {
			return err
		}
	}
	if fills {
		c, err := cellarOf(bodies, func(b body) (state, error) { return states[b], nil })
		if err != nil {
			return err
		}
		for _, p := range slices.Backward(c.mix(m)) {
			u.carry(p)
		}
	}
	for _, b := range bodies {
		u.scheduleNext(b, states[b])
	}
	return nil
}

// carry takes what is sought back through a pour.
func (u *unpooler) carry(p pour) {
	if p.from[0].more {
		return // The traces were made up alike before they grew.
	}
	var carried float64
	for _, l := range p.to {
		if arrived := l.wine.of(tracesLot); arrived > 0 && l.account == ledger.AccountVessel {
			part := u.sought[l.body] * float64(arrived) / float64(l.held.of(tracesLot))
			u.sought[l.body] -= part
			carried += part
		}
	}
	if carried == 0 {
		return
	}
	drawn := wineOf(p.from)
	if p.role == pooling {
		each := carried / float64(drawn.total())
		for _, part := range drawn {
			u.found[part.lot] += each * float64(part.volume)
		}
		return
	}
	for _, l := range p.from {
		u.sought[l.body] += carried * float64(l.wine.of(tracesLot)) / float64(drawn.of(tracesLot))
	}
}

// lots divides a volume among the lots that were found, to the millilitre.
func (u *unpooler) lots(volume ledger.Volume) (lots parcel) {
	if len(u.found) == 0 {
		return single(tracesLot, volume)
	}
	const finest = 1 << 50
	ids := slices.Sorted(maps.Keys(u.found))
	weights := make([]ledger.Volume, len(ids))
	for i, id := range ids {
		weights[i] = ledger.Volume(u.found[id] / float64(volume) * finest)
	}
	for i, part := range share.Out(volume, weights) {
		lots = append(lots, single(ids[i], part)...)
	}
	return lots
}
