package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
	"github.com/cellarledger/cellarledger/translate/match"
)

// gapReason is the reason of what is left where an operation's figure is booked
// and the vessel's is nearly the same.
const gapReason = "gap between meter and dip"

// apportion decides, as a leg closes, how much each of its claims books. A small
// difference goes into the movements that take the vessels' figure. Any other is
// left in the leg, to be read.
func (t *Translator) apportion(l *leg) {
	if len(l.claims) == 1 && t.leavesLees(l.claims[0]) {
		s := l.claims[0]
		s.Amount = s.Want + l.rest()
		t.touchMovement(s.movement)
		return
	}
	var slack, weighed ledger.Volume
	weights, last := make([]ledger.Volume, len(l.claims)), -1
	for i, s := range l.claims {
		m := s.movement
		s.Amount, slack = s.Want, slack+t.slack(m, s)
		if s.Role != "" && s.Replaced == 0 {
			last = i
			if !m.Metered || !t.plan.Metered(m.Kind) {
				weights[i] = max(s.Want.Abs(), 1)
				weighed += weights[i]
			}
		}
		t.touchMovement(m)
	}
	switch rest := l.rest(); {
	case rest == 0 || last < 0 || rest.Abs() > slack:
	case equal(rest, 0):
		l.claims[last].Amount += rest
	case weighed > 0:
		for i, part := range share.Out(rest, weights) {
			l.claims[i].Amount += part
		}
	default:
		m := l.claims[last].movement
		l.Rest, l.Said = gapReason, mapping.Said{Time: m.Said.Time, Operator: m.Said.Operator}.Or(l.Said)
	}
}

// leavesLees reports whether a side's vessel differs from the operation's figure by the
// lees, which apps count in that figure or leave out of it as they please.
func (t *Translator) leavesLees(s *side) bool {
	m, rest := s.movement, s.leg.rest()
	if m.Kind.Flow() != ledger.FlowBetween || !m.Metered || m.Back || s.Role == "" || s.Replaced != 0 || t.plan.Metered(m.Kind) {
		return false
	}
	drains := func(s side) bool { return s.Role == from && s.leg.Change != 0 && equal(s.leg.Before, -s.leg.Change) }
	switch {
	case s.leg.Change == 0 || rest.Abs() > share.Scale(m.Volume, match.LeesShare):
		return false
	case s.Role == from:
		return rest < 0 && drains(*s) || m.Loss > 0 && equal(rest, m.Loss)
	}
	return rest < 0 && (m.Kind.InPlace() || slices.ContainsFunc(m.Sides[:min(len(m.Sides), horizon)], drains))
}
