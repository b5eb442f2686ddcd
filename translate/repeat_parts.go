package translate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// The app may get work that was booked by hand in another shape: as several jobs, or as what several lines come to.

// moveUnlessNet books a movement that repeats no single event by hand, unless it is what the lines of a work order come to.
func (t *Translator) moveUnlessNet(m *movement, latest time.Time) {
	if lines := t.linesNettingTo(m); lines != nil {
		hand := *m.Sides[0].awaits(m, 0)
		for _, line := range lines {
			for v := range t.amounts(line) {
				v.dropRepeat(line.Seq)
				t.touchVessel(v)
			}
		}
		t.acknowledge(m, hand)
		return
	}
	t.takeParts(m)
	similar := m.resembles()
	if seq := t.move(m, latest); similar != 0 {
		t.raiseBooked(m, similar, fmt.Sprintf("Event %d, from the app, moves wine as event %d does, which was booked by hand with other %s or vessels. "+
			"If the app now has that work, it counts twice: reverse event %[2]d, and any other part of it that was booked by hand.", seq, similar, t.plan.Mapping.Display.Name()))
	}
}

// awaits returns the event by hand with a seq, or for 0 the latest, of which a side of a movement may be a part. It is nil if there is none.
func (s *side) awaits(m *movement, seq int64) *expectedRepeat {
	for i := range slices.Backward(s.vessel.Repeats) {
		if h := &s.vessel.Repeats[i]; (seq == 0 || h.Seq == seq) && h.mayInclude(m, s) {
			return h
		}
	}
	return nil
}

func (h *expectedRepeat) mayInclude(m *movement, s *side) bool {
	between := h.Vessels > 1 && len(m.Sides) > 1
	return !h.Dipped && sameWay(s.booked(), h.Amount) && (between || h.Kind == m.Kind) && m.At.Time.Sub(h.Booked) <= echoLife
}

// isWithin reports whether all of a movement's vessels took the same way in an event by hand or, for 0, each in any.
func (m *movement) isWithin(seq int64) bool {
	return len(m.Sides) > 0 && !slices.ContainsFunc(m.Sides, func(s side) bool { return s.awaits(m, seq) == nil })
}

// resembles returns an event by hand that a movement may be a part of, alone or with others, or 0.
func (m *movement) resembles() int64 {
	if len(m.Undoes) > 0 || !m.isWithin(0) {
		return 0
	}
	for _, h := range m.Sides[0].vessel.Repeats {
		if m.isWithin(h.Seq) {
			return h.Seq
		}
	}
	return m.Sides[0].awaits(m, 0).Seq
}

// linesNettingTo returns the lines of one work order that together do what a movement does, by way of other vessels, or nil.
func (t *Translator) linesNettingTo(m *movement) (lines []*ledger.Event) {
	if len(m.Undoes) > 0 || !m.isWithin(0) {
		return nil
	}
	first := t.standing(m.Sides[0].awaits(m, 0).Seq)
	if first == nil || facts.Of(first, facts.Proposal) == "" {
		return nil
	}
	net, seen := map[*vessel]ledger.Volume{}, map[int64]bool{first.Seq: true}
	lines = append(lines, first)
	for i := 0; i < len(lines); i++ {
		for v, amount := range t.amounts(lines[i]) {
			net[v] += amount
			for _, h := range v.Repeats {
				if seen[h.Seq] || h.Dipped {
					continue
				}
				seen[h.Seq] = true
				if e := t.standing(h.Seq); e != nil && facts.Of(e, facts.Proposal) == facts.Of(first, facts.Proposal) {
					lines = append(lines, e)
				}
			}
		}
	}
	for _, s := range m.Sides {
		if !t.sameLitres(s.booked(), expectedRepeat{Amount: net[s.vessel]}) {
			return nil
		}
		delete(net, s.vessel)
	}
	if len(lines) == 1 || slices.ContainsFunc(slices.Collect(maps.Values(net)), func(left ledger.Volume) bool { return !equal(left, 0) }) {
		return nil
	}
	return lines
}

// takeParts counts a movement towards the events by hand in its vessels, and reverses
// those that the app now has in full: as several jobs, or by way of a third vessel.
func (t *Translator) takeParts(m *movement) {
	var touched []int64
	for _, s := range m.Sides {
		for i := range s.vessel.Repeats {
			h := &s.vessel.Repeats[i]
			between := h.Kind.Flow() == ledger.FlowBetween && m.Kind.Flow() == ledger.FlowBetween
			if h.Dipped || !sameWay(s.booked(), h.Amount) || !between && h.Kind != m.Kind || m.At.Time.Sub(h.Booked) > echoLife {
				continue
			}
			h.Parts = append(h.Parts[max(0, len(h.Parts)-partsKept+1):], s.booked())
			if m.isWithin(h.Seq) {
				h.Within += s.booked()
			}
			if !slices.Contains(touched, h.Seq) {
				touched = append(touched, h.Seq)
			}
		}
	}
	for _, seq := range touched {
		hand := t.standing(seq)
		if hand == nil || len(m.Undoes) > 0 || !t.hasAll(hand, m) {
			continue
		}
		reversal := t.reversal(hand, m, "the app now has this work, in several parts")
		t.moveBooks(reversal, map[*vessel]ledger.Volume{})
		t.emit(reversal)
		for v := range t.amounts(hand) {
			v.dropRepeat(seq)
		}
		t.ledger.Clear(findingID(AlreadyBooked, strconv.FormatInt(seq, 10)))
		return
	}
}

// partsKept is how many of the app's movements may together be an event by hand.
const partsKept = 10

// hasAll reports whether the app's movements add up to an event by hand in each of its
// vessels, or among them. One vessel is enough if they empty it, since that wine cannot have left twice.
func (t *Translator) hasAll(hand *ledger.Event, m *movement) bool {
	all, byVessel := true, m.sidesByVessel()
	var whole, within ledger.Volume
	for v, amount := range t.amounts(hand) {
		at := slices.IndexFunc(v.Repeats, func(h expectedRepeat) bool { return h.Seq == hand.Seq })
		whole += amount.Abs()
		if at >= 0 {
			within += v.Repeats[at].Within.Abs()
		}
		has := at >= 0 && t.addUp(v.Repeats[at].Parts, 0, v.Repeats[at])
		if i, moves := byVessel[v]; has && moves && v.Gauge()+m.Sides[i].Amount == 0 {
			return true
		}
		all = all && has
	}
	return all || t.sameLitres(within, expectedRepeat{Amount: whole})
}

// addUp reports whether some of the parts, with a sum, come to an expected repeat's litres. Other work may lie between them.
func (t *Translator) addUp(parts []ledger.Volume, sum ledger.Volume, h expectedRepeat) bool {
	if sum != 0 && (h.Amount-sum).Abs() <= max(share.Hair, share.Scale(h.Amount.Abs(), reviewShare)) {
		return true
	}
	return len(parts) > 0 && (t.addUp(parts[1:], sum+parts[0], h) || t.addUp(parts[1:], sum, h))
}
