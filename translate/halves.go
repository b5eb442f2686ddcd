package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Some logs have a row for each leg: one for the wine that left, one for the wine
// that arrived. Each is half an operation, and they are joined before they are matched.

func (m *movement) offer(amount ledger.Volume) offer {
	o := offer{vessel: m.only().vessel, operator: m.Said.Operator, at: m.At}
	o.add(amount)
	return o
}

// poured is what a half says went to the other side or came from it, apart from any loss.
func (m *movement) poured() ledger.Volume {
	if m.has(from) {
		return -m.Volume
	}
	return m.Volume
}

// joinHalvesWithin joins the halves that one transaction logged.
func (t *Translator) joinHalvesWithin(operations []*movement) []*movement {
	if !slices.ContainsFunc(operations, (*movement).isHalf) {
		return operations
	}
	byKind := map[ledger.Kind][]*movement{}
	for _, m := range operations {
		if m.isHalf() {
			byKind[m.Kind] = append(byKind[m.Kind], m)
		}
	}
	for _, halves := range byKind {
		leaving := 0
		for _, m := range halves {
			if m.has(from) {
				leaving++
			}
		}
		// With one row on either side there is no doubt, whatever was lost on the way.
		if arriving := len(halves) - leaving; min(leaving, arriving) == 1 && t.oneJob(halves) {
			t.joinHalves(halves)
			continue
		}
		for i, m := range halves {
			if !m.done && m.isHalf() {
				t.joinBalanced(slices.DeleteFunc(slices.Clone(halves[i:min(len(halves), i+horizon)]),
					func(m *movement) bool { return m.done || !m.isHalf() }))
			}
		}
	}
	return slices.DeleteFunc(operations, func(m *movement) bool { return m.done })
}

// oneJob reports whether halves that came together may be taken for one job. Between
// two versions, there may have been several.
func (t *Translator) oneJob(halves []*movement) bool {
	var all offer
	for _, m := range halves {
		all.add(m.poured())
	}
	lees := len(halves) == 2 && all.net() <= 0 && -all.net() <= scale(all.fell, unmeteredSlack)
	return !halves[0].At.ofVersions() || lees || t.tolerance().balances(all.fell, all.rose)
}

// joinBalanced joins the first of some halves with those that balance it, if any do.
func (t *Translator) joinBalanced(halves []*movement) bool {
	offers := make([]offer, len(halves))
	for i, m := range halves {
		offers[i] = m.offer(m.poured())
	}
	var group []*movement
	for _, i := range t.balance(offers) {
		group = append(group, halves[i])
	}
	if len(group) > 0 {
		t.joinHalves(group)
	}
	return len(group) > 0
}

// joinHalves makes the first of some halves the whole operation.
func (t *Translator) joinHalves(halves []*movement) {
	m := halves[0]
	t.withdraw(m)
	byVessel := m.sidesByVessel()
	for _, other := range halves[1:] {
		t.retire(other)
		for _, s := range other.Sides {
			m.join(s, byVessel)
		}
		m.Cites, m.Undoes = append(m.Cites, other.Cites...), append(m.Undoes, other.Undoes...)
		m.Said, m.Doubtful, m.Metered = m.Said.Or(other.Said), m.Doubtful || other.Doubtful, m.Metered && other.Metered
	}
	var out, in ledger.Volume
	for i, s := range m.Sides {
		m.Sides[i].Others = 0
		out, in = out+max(0, -s.Want), in+max(0, s.Want)
	}
	m.Volume, m.Loss = in, out-in
}

// completeHalf finds the other side of a half whose window is over: in another
// half, in a change that nothing was logged for, or else in the lees.
func (t *Translator) completeHalf(m *movement) {
	halves := []*movement{m}
	for e, n := m.half.Next(), 0; e != nil && n < horizon; e, n = e.Next(), n+1 {
		if other := e.Value.(*movement); other.Kind == m.Kind {
			halves = append(halves, other)
		}
	}
	if t.joinBalanced(halves) {
		return
	}
	t.withdraw(m)
	s := m.only()
	own := t.nearestLeg(m, s)
	if own == nil || !t.tolerance().balances(own.rest()-s.Undo, s.Want) && m.Volume != 0 {
		if mapping.WorkOf(m.Kind).InPlace {
			m.keepInPlace()
		}
		return
	}
	amount := cmp.Or(s.Want, own.rest()-s.Undo)
	// The half's own leg is spoken for, which may leave its partner alone in their transaction.
	reading := own.Reading
	own.Reading, own.transaction.offer = true, nil
	offers := append([]offer{m.offer(amount)}, t.offers(horizon, m.At, nil)...)
	own.Reading, own.transaction.offer = reading, nil
	if found := t.balance(offers); len(found) == 2 && len(offers[found[1]].legs) == 1 {
		other := offers[found[1]].legs[0]
		joined := side{Role: to, vessel: other.vessel, Leg: other.N}
		if s.Role == to {
			joined.Role = from
		}
		m.join(joined, m.sidesByVessel())
		m.size(m.Volume)
		m.Rule = "the other vessel changed by as much"
	} else if mapping.WorkOf(m.Kind).InPlace && s.Role == from {
		m.Loss = -amount
		m.keepInPlace()
	}
}
