package translate

import (
	"iter"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// horizon is how many neighbours a change is compared with. It keeps matching
// linear in the size of the window, and is far more than people do at once.
const horizon = 128

// openLegs yields the legs that a side of an operation may claim, oldest first.
func (t *Translator) openLegs(m *movement, s *side) iter.Seq[*leg] {
	return func(yield func(*leg) bool) {
		e := s.vessel.open.Front()
		for n := 0; e != nil && n < horizon; n, e = n+1, e.Next() {
			if l := e.Value.(*leg); t.together(l.At, m.At) && !yield(l) {
				return
			}
		}
	}
}

// ownLeg returns the open leg that a side's own transaction gave its vessel, or nil.
func (t *Translator) ownLeg(s *side) *leg {
	if l := t.window.legs[s.Leg]; l != nil && !l.Closed {
		return l
	}
	return nil
}

// nearestLeg returns the leg, nearest in time, with something left that goes a side's way.
func (t *Translator) nearestLeg(m *movement, s *side) *leg {
	nearest := t.ownLeg(s)
	if nearest != nil {
		return nearest
	}
	for l := range t.openLegs(m, s) {
		goes := l.rest() != 0 && (mapping.IsRemark(m.Kind) || m.Unsure || s.Member && s.Role == "" || l.rest() > 0 == (s.Role == to))
		if goes && (nearest == nil || apart(l.At, m.At) < apart(nearest.At, m.At)) {
			nearest = l
		}
	}
	return nearest
}

// fit is how well a leg bears out a side of an operation, from best to worst.
type fit int

const (
	exact    fit = iota
	near         // within the tolerance
	shared       // within the tolerance, with other operations on the vessel
	sameTime     // committed with the operation, whatever its figure
	larger       // the operation explains a part of it
	smaller      // it shows at least half of the operation
	spent        // other operations have claimed it; it is no evidence for this one
	noFit
)

// choice is a leg for a side, or a run of the vessel's legs that were one change.
type choice struct {
	fit  fit
	miss ledger.Volume
	leg  *leg
	more int // how many legs after it belong to the run
}

// isCoincidence reports whether a leg has nothing in common with a side but its version,
// in which anything else may have been done to the vessel.
func (c choice) isCoincidence(m *movement, s *side) bool {
	return c.fit == sameTime && m.At.ofVersions() && s.Others == 0 && (!sameWay(c.leg.rest(), s.net()) || 2*c.leg.rest().Abs() < s.net().Abs())
}

func (t *Translator) fitOf(m *movement, s *side, l *leg) fit {
	want, rest, slack := s.net(), l.rest(), t.slack(m, s)
	withOthers := func(all, change ledger.Volume) bool {
		// People round what a topping took.
		rounded := m.Kind == ledger.KindTop && sameWay(all, change) && (all-change).Abs() <= max(ledger.Litre, share.Scale(change.Abs(), unmeteredSlack))
		return all != want && (t.tolerance().balances(all, change) || rounded) && change != 0
	}
	// One of many deleted rows may match a dip by chance. All of them together do not.
	alone := !m.Doubtful || s.Others == 0
	switch {
	case alone && rest != 0 && equal(rest, want):
		return exact
	case alone && rest != 0 && (rest-want).Abs() <= slack:
		return near
	case withOthers(s.Others+want, l.Change), m.Kind == ledger.KindTop && withOthers(l.Claimed+want, l.Change), alone && withOthers(s.vessel.awaited+want, rest):
		return shared
	case l.N == s.Leg:
		return sameTime
	case sameWay(rest, want) && rest.Abs() > want.Abs():
		return larger
	case sameWay(rest, want) && 2*rest.Abs() >= want.Abs():
		return smaller
	case len(l.claims) > 0:
		return spent
	}
	return noFit
}

func (t *Translator) choose(m *movement, s *side) choice {
	best, want := choice{fit: noFit}, s.net()
	consider := func(c choice) {
		if c.fit < best.fit || c.fit == best.fit && c.miss < best.miss {
			best = c
		}
	}
	if own := t.ownLeg(s); own != nil {
		consider(choice{fit: t.fitOf(m, s, own), miss: (own.rest() - want).Abs(), leg: own})
	}
	for l := range t.openLegs(m, s) {
		if best.fit == exact {
			break
		}
		if f := t.fitOf(m, s, l); f != noFit {
			consider(choice{fit: f, miss: (l.rest() - want).Abs(), leg: l})
		}
		// A tank may be filled in several goes, or moved first and corrected after.
		const longestRun = 8
		total, last := l.Change, l
		for more := 1; more < longestRun && l.untouched() && !m.InPlace; more++ {
			last = last.next()
			if last == nil || !last.untouched() || !t.together(last.At, m.At) {
				break
			}
			total += last.Change
			if miss := (total - want).Abs(); miss <= share.Hair && want != 0 {
				consider(choice{fit: exact, miss: miss, leg: l, more: more})
			} else if miss <= t.slack(m, s) && !sameWay(last.Change, -want) && best.fit > near {
				consider(choice{fit: shared, miss: miss, leg: l, more: more})
			}
		}
	}
	return best
}

// bestLegs picks a leg for each side of an operation, or nil where the vessel did
// not change. It reports whether they show that the operation moved anything.
func (t *Translator) bestLegs(m *movement) (legs []*leg, explains bool) {
	choices := make([]choice, len(m.Sides))
	for i := range m.Sides {
		s := &m.Sides[i]
		c := t.choose(m, s)
		// A topped barrel whose volume stays, or is only dipped, took as much as had evaporated.
		if m.tops(s) && (c.leg == nil || c.fit > shared && c.leg.Change <= 0) {
			s.Replaced, s.Want = s.Want, 0
		}
		if s.net() == 0 && !m.InPlace || s.Replaced != 0 || s.vessel.Work != nil {
			continue
		}
		if m.Doubtful && c.fit > shared {
			return nil, false
		}
		// With no figure of its own, work in place can only take a change that fits.
		choices[i], explains = c, explains || c.fit <= shared || c.fit < spent && s.net() != 0 && !c.isCoincidence(m, s)
	}
	if !explains {
		return nil, false
	}
	for _, c := range choices {
		for range c.more {
			t.merge(c.leg)
		}
		legs = append(legs, c.leg)
	}
	return legs, true
}
