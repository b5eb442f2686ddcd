package proposal

import (
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Work that the ledger has already must not be booked again from its paper.

// twinOf returns a standing movement that a new one would repeat: of the same day,
// or entered since the draft was made. A dip that misses most of the litres proves them
// new. Against an inferred movement, which is just what late-logged work looks like,
// each vessel's dip must miss them all, or the draft must name its adjust.
func (p *planner) twinOf() *ledger.Event {
	d := p.draft
	missed, proved := false, true
	for _, v := range p.vessels {
		gap := sum(v.found())
		missed = missed || 2*gap.Abs() >= min(d.Volume, v.part.Abs()) && gap < 0 == (v.part < 0)
		proved = proved && cancel(gap, -v.part)
	}
	if d.Again || proved || d.Supersedes != 0 || missed && len(d.Explains) > 0 {
		return nil
	}
	for _, other := range p.vessels[0].history {
		same := other.Kind.Draws() == d.Kind.Draws() && other.Kind.Fills() == d.Kind.Fills() && d.mayRepeat(other, p.book.head)
		for _, v := range p.vessels {
			var left, arrived ledger.Volume
			for _, posting := range other.Postings {
				if posting.VesselID == v.ID {
					left, arrived = left+min(0, posting.Volume), arrived+max(0, posting.Volume)
				}
			}
			same = same && (cancel(left, -v.part) && v.part < 0 || cancel(arrived, -v.part) && v.part > 0)
		}
		if same && (!missed || other.Basis == ledger.Inferred) {
			return other
		}
	}
	if missed {
		return nil
	}
	return inParts(p.vessels, d, p.book.head)
}

// mayRepeat reports whether an event is of a draft's day, or was entered since the draft was made.
// One after the head is not, since two lines of a work order are two jobs.
func (d *Draft) mayRepeat(e *ledger.Event, head int64) bool {
	later := e.EventTime.Sub(d.Time)
	return e.Seq <= head && later >= -day && (later <= day || e.RecordedTime.After(d.Drafted))
}

// inParts returns the earliest of the latest few movements, of about a draft's time and among its vessels, that together move its litres.
func inParts(vessels []*vessel, d *Draft, head int64) *ledger.Event {
	parts, found := map[string]ledger.Volume{}, map[int64]*ledger.Event{}
	var whole ledger.Volume
	for _, v := range vessels {
		parts[v.ID], whole = v.part, whole+v.part.Abs()
		for _, e := range v.history {
			if e.Kind.Moves() && d.mayRepeat(e, head) {
				found[e.Seq] = e
			}
		}
	}
	var moved ledger.Volume
	for _, seq := range slices.Backward(slices.Sorted(maps.Keys(found))) {
		e := found[seq]
		if amount := movedAmong(e, parts); amount > 0 && e.Kind.Flow() == d.Kind.Flow() {
			moved += amount
			if cancel(moved, -whole) {
				return e
			}
		}
	}
	return nil
}

// movedAmong adds up what an event took from and brought to some vessels. It is 0 unless each of its vessels goes the way that its part does.
func movedAmong(e *ledger.Event, parts map[string]ledger.Volume) (moved ledger.Volume) {
	byWay := map[string]ledger.Volume{}
	for _, posting := range e.Postings {
		if part := parts[posting.VesselID]; posting.VesselID != "" && (part == 0 || part > 0 != (posting.Volume > 0)) {
			byWay[posting.VesselID] += 0
		} else if posting.VesselID != "" {
			byWay[posting.VesselID] += posting.Volume.Abs()
		}
	}
	for _, amount := range byWay {
		if amount == 0 {
			return 0
		}
		moved += amount
	}
	return moved
}

// checkNet refuses a work order whose lines, by way of other vessels, come to a movement that the ledger has.
func (o *Order) checkNet(lines []Draft) error {
	net, whole := map[string]ledger.Volume{}, Draft{Kind: ledger.KindTransfer}
	for _, d := range lines {
		if d.Again || len(d.Explains) > 0 {
			return nil
		}
		if d.Kind.Flow() != ledger.FlowBetween {
			continue
		}
		whole.Time, whole.Drafted = d.Time, d.Drafted
		for _, side := range d.sides() {
			net[side.VesselID] += side.Volume
		}
	}
	var changed []*vessel
	for _, id := range slices.Sorted(maps.Keys(net)) {
		if net[id] == 0 {
			continue
		}
		v, err := loadVessel(o.book, id)
		if err != nil {
			return err
		}
		v.part, changed = net[id], append(changed, v)
	}
	if twin := inParts(changed, &whole, o.book.head); twin != nil && len(changed) < len(net) {
		return refuse("event %d (%s) does what these lines come to, and may be this work; if it is not, propose it with `again`", twin.Seq, twin.Kind)
	}
	return nil
}
