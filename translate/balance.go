package translate

import (
	"cmp"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// offer is a change that is looking for its other side: the legs of one
// transaction, or half an operation.
type offer struct {
	// fell and rose add up its falls and rises, of which there are so many.
	fell, rose   ledger.Volume
	falls, rises int
	at           *commit
	legs         []*leg
	// vessel, lot and operator are those of its first leg.
	vessel        *vessel
	lot, operator string
	// slight says that each of its legs is small enough to be a dip.
	slight bool
}

func (o *offer) add(change ledger.Volume) {
	if change < 0 {
		o.fell, o.falls = o.fell-change, o.falls+1
	} else {
		o.rose, o.rises = o.rose+change, o.rises+1
	}
}

func (o *offer) net() ledger.Volume { return o.rose - o.fell }
func (o *offer) mixed() bool        { return o.falls > 0 && o.rises > 0 }

// The limits of the search. Among many changes, figures that only nearly balance
// prove nothing, so looking further would find nothing better.
const (
	busy        = 24 // offers that are not slight
	neighbours  = 9  // from which a movement's many are picked freely
	mostPicked  = 4
	dipsInRound = 2 // other slight changes that make a window look like a round of dips
)

// balancer looks among offers from different commits for the movement that the
// first is part of. Chance makes figures balance too, and a wrong movement is
// worse than none. So it lists what could belong together, ranks that by how hard
// chance would find it, and lets the better reading of the window have its legs.
type balancer struct {
	*Translator
	offers []offer
	// slights and others count the offers. The dips just booked count as slight ones.
	slights, others int
	guesses         []guess
}

// guess is offers that balance. A low cost is a good guess.
type guess struct {
	members []int
	cost    float64
	// loose says that its figures agree only within the tolerance.
	loose bool
}

// balance returns the offers that make a movement with the first, that one
// included, or nil.
func (t *Translator) balance(offers []offer) []int {
	b, first := &balancer{Translator: t, offers: offers}, &offers[0]
	answered := first.mixed()
	for i := range offers {
		if answered = answered || sameWay(offers[i].net(), -first.net()); offers[i].slight {
			b.slights++
		} else {
			b.others++
		}
	}
	if !answered {
		return nil
	}
	for _, dipped := range t.progress.Dipped {
		if first.at.Clock.Sub(dipped) <= t.plan.Mapping.Pairing.Window {
			b.slights++
		}
	}
	// In a busy window, only the first offer and the next few may be a movement's one.
	for one := range offers {
		if one < neighbours || b.others <= busy && !offers[one].slight {
			b.guessAround(one)
		}
	}
	return b.choose()
}

// guessAround lists the movements in which an offer is the one, and others the many.
func (b *balancer) guessAround(one int) {
	o := &b.offers[one]
	if o.mixed() {
		b.consider(one)
	}
	var many []int
	for i := range b.offers {
		if other := &b.offers[i]; sameWay(other.net(), -o.net()) && !other.mixed() && other.vessel != o.vessel {
			many = append(many, i)
			b.consider(one, i)
		}
	}
	if len(many) < 2 {
		return
	}
	many = slices.DeleteFunc(many, func(i int) bool { return byOthers(o, &b.offers[i]) })
	b.guessRun(one, many, func(*offer) bool { return true })
	b.guessRun(one, many, func(other *offer) bool { return other.lot == o.lot })
	b.guessRun(one, many, func(other *offer) bool { return other.slight == o.slight })
	if b.others > busy || o.slight && b.slights > busy {
		return
	}
	slices.SortStableFunc(many, func(i, j int) int { return cmp.Compare(apart(o.at, b.offers[i].at), apart(o.at, b.offers[j].at)) })
	b.guessPicks([]int{one}, many[:min(len(many), neighbours)], o.net().Abs()+b.tolerance().slack(max(o.fell, o.rose)))
}

// guessRun tries the first so many of some offers, as in a row of barrels that is
// filled or topped one after another.
func (b *balancer) guessRun(one int, many []int, belongs func(*offer) bool) {
	members, left := []int{one}, b.offers[one].net()
	for _, i := range many {
		if o := &b.offers[i]; belongs(o) {
			if (left + o.net()).Abs() >= left.Abs() {
				break
			}
			members, left = append(members, i), left+o.net()
		}
	}
	if len(members) > 2 {
		b.consider(members...)
	}
}

// guessPicks tries every way to add a few of some offers that fits into room.
func (b *balancer) guessPicks(members, from []int, room ledger.Volume) {
	for n, i := range from {
		if left := room - b.offers[i].net().Abs(); left >= 0 {
			more := append(slices.Clip(members), i)
			if len(more) > 2 {
				b.consider(more...)
			}
			if len(more) <= mostPicked {
				b.guessPicks(more, from[n+1:], left)
			}
		}
	}
}

func byOthers(a, b *offer) bool {
	return a.operator != "" && b.operator != "" && a.operator != b.operator
}

// consider keeps a guess, its one first, if it balances and is credible.
func (b *balancer) consider(members ...int) {
	var all offer
	for _, i := range members {
		o := &b.offers[i]
		all.fell, all.rose, all.falls, all.rises = all.fell+o.fell, all.rose+o.rose, all.falls+o.falls, all.rises+o.rises
	}
	if b.isMovement(&all) && b.credible(members, &all) {
		b.guesses = append(b.guesses, guess{slices.Clone(members), b.cost(members, &all), !equal(all.net(), 0)})
	}
}

func (t *Translator) isMovement(o *offer) bool {
	return min(o.falls, o.rises) == 1 && t.tolerance().balances(o.fell, o.rose)
}

// cost is roughly the logarithm of how often chance would give a guess: the more
// closely its figures agree, the less, and the more parts it needs, the more. Parts
// that share a lot, a person or a moment are less likely to be strangers.
func (b *balancer) cost(members []int, all *offer) float64 {
	step := 0.05 * float64(ledger.Litre)
	if all.fell%ledger.Litre == 0 && all.rose%ledger.Litre == 0 {
		step *= 10 // Round figures agree more easily.
	}
	cost, one := math.Log((float64(all.net().Abs())+step)/float64(all.fell)), &b.offers[members[0]]
	for _, i := range members[1:] {
		o, part := &b.offers[i], 1.5
		if apart(o.at, one.at) <= machinePace {
			part -= 2
		} else {
			part += float64(apart(o.at, one.at)) / float64(b.plan.Mapping.Pairing.Window)
		}
		if o.lot != "" && o.lot == one.lot {
			part -= 2
		}
		if byOthers(one, o) {
			part += 4
		} else if o.operator != "" && one.operator != "" {
			part -= 2
		}
		if cost += part; len(members) > 2 && !equal(all.net(), 0) {
			cost += max(0, 1-part) // A further part must earn its place by the figures.
		}
	}
	return cost
}

// choose hands out the offers to the guesses, best first, and returns the guess
// that gets the first offer.
func (b *balancer) choose() []int {
	for _, g := range b.guesses {
		slices.Sort(g.members)
	}
	slices.SortStableFunc(b.guesses, func(x, y guess) int { return cmp.Or(cmp.Compare(x.cost, y.cost), slices.Compare(x.members, y.members)) })
	taken := make([]bool, len(b.offers))
	for _, g := range b.guesses {
		if slices.ContainsFunc(g.members, func(i int) bool { return taken[i] }) {
			continue
		}
		if g.members[0] == 0 {
			if b.contested(g, taken) {
				return nil
			}
			return g.members
		}
		for _, i := range g.members {
			taken[i] = true
		}
	}
	return nil
}

// contested reports whether a guess is too close to call: the first offer has a
// second loose one, or another vessel, which changed before its partner did, has as
// good a claim to that. That vessel is then kept from taking the partner by default.
func (b *balancer) contested(g guess, taken []bool) bool {
	if g.loose && slices.ContainsFunc(b.guesses, func(other guess) bool {
		return other.members[0] == 0 && other.cost < g.cost+1 && !slices.Equal(other.members, g.members) &&
			!slices.ContainsFunc(other.members, func(i int) bool { return taken[i] })
	}) {
		return true
	}
	if len(g.members) != 2 {
		return false
	}
	first, partner := &b.offers[0], g.members[1]
	for _, rival := range b.guesses {
		if len(rival.members) != 2 || rival.members[1] != partner || taken[rival.members[0]] || rival.cost > g.cost+0.5 {
			continue
		}
		if o := &b.offers[rival.members[0]]; o.vessel != first.vessel {
			for _, l := range o.legs {
				l.Reading = true
				b.touchLeg(l)
			}
			return true
		}
	}
	return false
}
