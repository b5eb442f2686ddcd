package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// offer is a fall or a rise that is looking for its other side: the legs of one
// transaction, or half an operation.
type offer struct {
	amount ledger.Volume
	count  int
	at     *stamp
	legs   []*leg
	// vessel, lot and operator are those of its first leg.
	vessel        *vessel
	lot, operator string
	// mixed says that it has both falls and rises, and slight that each is small
	// enough to be a dip.
	mixed, slight bool
}

// balancer looks among offers from different commits for the movement that the
// first is part of. Chance makes numbers balance too, and a wrong movement is worse
// than none, so it tries only the groups that people's work would give.
type balancer struct {
	plan   *Plan
	offers []offer
}

// balance returns the offers that make a movement with the first, that one
// included, or nil.
func (t *Translator) balance(offers []offer) []int {
	first := offers[0]
	if !slices.ContainsFunc(offers, func(o offer) bool { return sameWay(o.amount, -first.amount) }) {
		return nil
	}
	b := balancer{t.plan, offers}
	for _, agree := range []func(x, y ledger.Volume) bool{equal, t.plan.balances} {
		if found := b.pair(agree); found != nil {
			return found
		}
		if found := b.group(agree); found != nil {
			return found
		}
	}
	return nil
}

// balanceAll returns every offer, if all of them together are one movement.
func (t *Translator) balanceAll(offers []offer) []int {
	all := make([]int, len(offers))
	for i := range all {
		all[i] = i
	}
	if (balancer{t.plan, offers}).isMovement(all, t.plan.balances) {
		return all
	}
	return nil
}

// affinity says how much, apart from their amounts, speaks for two offers belonging together.
func affinity(a, b *offer) (score int) {
	if a.lot != "" && a.lot == b.lot {
		score++
	}
	if a.operator != "" && b.operator != "" {
		if a.operator != b.operator {
			return score - 2
		}
		score += 2
	}
	return score
}

func (b balancer) opposite(x, y *offer, agree func(x, y ledger.Volume) bool) bool {
	return sameWay(x.amount, -y.amount) && agree(x.amount, -y.amount) && x.vessel != y.vessel && min(x.count, y.count) == 1
}

// pair finds the one offer that answers the first.
func (b balancer) pair(agree func(x, y ledger.Volume) bool) []int {
	first, best := &b.offers[0], 0
	for i := range b.offers {
		o := &b.offers[i]
		if b.opposite(first, o, agree) && (best == 0 || affinity(first, o) > affinity(first, &b.offers[best])) {
			best = i
		}
	}
	if best == 0 {
		return nil
	}
	partner := &b.offers[best]
	for i := 1; i < len(b.offers); i++ {
		rival := &b.offers[i]
		if rival.vessel == first.vessel || !b.opposite(rival, partner, agree) {
			continue
		}
		lead := affinity(rival, partner) - affinity(first, partner)
		closer := equal(rival.amount, -partner.amount) && !equal(first.amount, -partner.amount)
		if lead > 0 || lead == 0 && (closer || i < best) {
			return nil
		}
	}
	if found := []int{0, best}; b.credible(found) {
		return found
	}
	return nil
}

// group finds a movement of one to many or many to one. The many are a run: the
// first few of all offers, of those by the same person, or of those of the same lot.
func (b balancer) group(agree func(x, y ledger.Volume) bool) []int {
	first := &b.offers[0]
	amounts := make(map[ledger.Volume]bool, len(b.offers))
	for _, o := range b.offers {
		amounts[o.amount] = true
	}
	for _, belongs := range []func(*offer) bool{
		func(o *offer) bool { return first.operator != "" && o.operator == first.operator },
		func(o *offer) bool { return first.lot != "" && o.lot == first.lot },
		func(o *offer) bool { return affinity(first, o) >= 0 },
	} {
		var along, against []int
		for i := range b.offers {
			// One that has an exact answer of its own is someone else's work.
			if o := &b.offers[i]; i == 0 || belongs(o) && !amounts[-o.amount] {
				if sameWay(o.amount, first.amount) {
					along = append(along, i)
				} else {
					against = append(against, i)
				}
			}
		}
		if found := b.run(0, against, agree); found != nil {
			return found
		}
		for _, one := range against[:min(len(against), 8)] {
			if found := b.run(one, along, agree); found != nil {
				return found
			}
		}
	}
	return nil
}

// run returns one offer with the run from the start of many that balances it best.
func (b balancer) run(one int, many []int, agree func(x, y ledger.Volume) bool) []int {
	want, total, length := -b.offers[one].amount, ledger.Volume(0), 0
	for _, i := range many {
		next := total + b.offers[i].amount
		if (next - want).Abs() >= (total - want).Abs() {
			break
		}
		total, length = next, length+1
	}
	if length < 2 || !agree(total, want) {
		return nil
	}
	found := append([]int{one}, many[:length]...)
	slices.Sort(found)
	// Small steps come within the tolerance of any figure, unless they end there.
	ended := length == len(many) || b.offers[many[length]].amount.Abs() > 2*b.plan.slack(want)
	if (equal(total, want) || ended) && b.isMovement(found, agree) && b.credible(found) {
		return found
	}
	return nil
}

func (b balancer) isMovement(found []int, agree func(x, y ledger.Volume) bool) bool {
	var fell, rose ledger.Volume
	var falls, rises int
	for _, i := range found {
		if o := &b.offers[i]; o.amount < 0 {
			fell, falls = fell-o.amount, falls+o.count
		} else {
			rose, rises = rose+o.amount, rises+o.count
		}
	}
	return min(falls, rises) == 1 && agree(fell, rose)
}

// crowd is how many other slight changes make a window look like a round of dips.
const crowd = 2

// credible rejects what is more likely a round of dips, typed one by one, than a movement.
func (b balancer) credible(found []int) bool {
	for _, i := range found {
		if !b.offers[i].slight {
			return true
		}
	}
	others := 0
	for i, o := range b.offers {
		if o.slight && !slices.Contains(found, i) {
			others++
		}
	}
	return others < crowd && affinity(&b.offers[found[0]], &b.offers[found[1]]) >= 0
}
