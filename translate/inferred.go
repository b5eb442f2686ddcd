package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Step 2: falls and rises that nothing was logged for are a movement, if they
// balance as one to many or many to one.

// The rules that are built in, as an inferred event names them.
const (
	ruleWithin = "falls and rises balance in one transaction"
	ruleAcross = "falls and rises balance within the pairing window"
)

// A change is slight if a dip may well have found it: up to slightShare of the
// vessel's volume if it is no more than a bucketful, and else up to gaugeShare,
// which is how well tanks are gauged.
const (
	slightShare = 0.03
	gaugeShare  = 0.004
	bucketful   = 20 * ledger.Litre
)

func (l *leg) slight() bool {
	return l.Change.Abs() <= max(scale(l.Before.Abs(), gaugeShare), min(bucketful, scale(l.Before.Abs(), slightShare)))
}

// offered returns what a transaction has left for an inferred movement.
func (tx *transaction) offered() *offer {
	if tx.offer == nil {
		tx.offer = offerOf(slices.DeleteFunc(slices.Clone(tx.legs), func(l *leg) bool { return !l.untouched() || equal(l.Change, 0) }))
	}
	return tx.offer
}

func offerOf(legs []*leg) *offer {
	o := &offer{legs: legs, slight: true}
	for _, l := range legs {
		o.add(l.Change)
		o.slight = o.slight && l.slight()
	}
	if len(legs) > 0 {
		o.at, o.vessel, o.lot, o.operator = legs[0].At, legs[0].vessel, legs[0].movedLot(), legs[0].Said.Operator
	}
	return o
}

// joinable reports whether a transaction may be part of a larger movement. One with
// both falls and rises is a movement or a stock-take by itself, unless it is a lot
// that moved house and left some wine behind.
func (o *offer) joinable() bool {
	return len(o.legs) > 0 && (!o.mixed() || len(o.legs) == 2 && !o.slight && !equal(o.net(), 0))
}

// offers returns those of the oldest transactions within the window of a commit.
func (t *Translator) offers(most int, at *commit, except *transaction) (offers []offer) {
	e := t.window.transactions.Front()
	for n := 0; e != nil && n < most; n, e = n+1, e.Next() {
		tx := e.Value.(*transaction)
		if o := tx.offered(); tx != except && o.joinable() && t.together(tx.at, at) && !t.awaited(o.legs[0]) {
			offers = append(offers, *o)
		}
	}
	return offers
}

// awaited reports whether an operation that is still waiting may be about a leg.
func (t *Translator) awaited(l *leg) bool {
	e := l.vessel.wanted.Front()
	for n := 0; e != nil && n < neighbours; n, e = n+1, e.Next() {
		if s := e.Value.(*side); sameWay(s.net(), l.Change) && t.together(s.movement.At, l.At) {
			return true
		}
	}
	return false
}

// matchInferred looks for the movement that a due transaction is, or is part of.
func (t *Translator) matchInferred(tx *transaction) {
	if tx.at.ofVersions() {
		t.matchCarefully(tx)
		return
	}
	own := *tx.offered()
	if !own.joinable() {
		for _, legs := range t.movementsWithin(own.legs) {
			t.infer(legs)
		}
		return
	}
	offers := append([]offer{own}, t.offers(horizon, tx.at, tx)...)
	var legs []*leg
	for _, i := range t.balance(offers) {
		legs = append(legs, offers[i].legs...)
	}
	if legs == nil {
		legs = t.sweep(tx)
	}
	if !distinct(legs) || legs == nil {
		legs = own.legs
	}
	if t.isMovement(offerOf(legs)) {
		slices.SortFunc(legs, func(a, b *leg) int { return cmp.Compare(a.N, b.N) })
		t.infer(legs)
	} else if own.slight {
		t.progress.Dipped = append(t.progress.Dipped[max(0, len(t.progress.Dipped)-dipsInRound+1):], tx.at.Clock)
	}
}

// sweep returns every leg of a large window, which may be one movement: thousands
// of barrels can be topped from one tank, each in a commit of its own. Looking
// just once for all of them keeps that linear.
func (t *Translator) sweep(tx *transaction) []*leg {
	all := t.window.transactions
	if all.Len() <= horizon || tx.at.N <= t.progress.Swept {
		return nil
	}
	t.progress.Swept = all.Back().Value.(*transaction).at.N
	var legs []*leg
	for _, o := range append([]offer{*tx.offered()}, t.offers(all.Len(), tx.at, tx)...) {
		legs = append(legs, o.legs...)
	}
	if !t.isMovement(offerOf(legs)) {
		return nil
	}
	return legs
}

func distinct(legs []*leg) bool {
	seen := make(map[*vessel]bool, len(legs))
	for _, l := range legs {
		seen[l.vessel] = true
	}
	return len(seen) == len(legs)
}

// movementsWithin divides one transaction's falls and rises into movements: as a
// whole, by lot, or by amount. If any would be left over it is a stock-take, and
// no pair is picked out of it.
func (t *Translator) movementsWithin(legs []*leg) [][]*leg {
	if t.isMovement(offerOf(legs)) {
		return [][]*leg{legs}
	}
	var found [][]*leg
	take := func(groups [][]*leg) {
		legs = nil
		for _, group := range groups {
			if t.isMovement(offerOf(group)) {
				found = append(found, group)
			} else {
				legs = append(legs, group...)
			}
		}
	}
	take(groupBy(legs, (*leg).movedLot))
	take(groupBy(legs, func(l *leg) ledger.Volume { return l.Change.Abs() }))
	if len(legs) > 0 {
		take([][]*leg{legs})
	}
	if len(legs) > 0 {
		return nil
	}
	return found
}

// groupBy groups legs, in the order in which each group first appears.
func groupBy[K comparable](legs []*leg, key func(*leg) K) (groups [][]*leg) {
	place := map[K]int{}
	for _, l := range legs {
		at, known := place[key(l)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			place[key(l)] = at
		}
		groups[at] = append(groups[at], l)
	}
	return groups
}

// infer makes a movement of legs that balance, given in the source's order.
func (t *Translator) infer(legs []*leg) {
	m := &movement{N: t.number(), At: legs[0].At, Kind: ledger.KindTransfer, Rule: ruleWithin}
	for _, l := range legs {
		if m.Said = m.Said.Or(l.Said); l.At.N != m.At.N {
			m.Rule = ruleAcross
		}
	}
	if m.At.ofVersions() {
		m.Rule = ruleVersions
	}
	if lotsMeet(fallsAndRises(legs)) {
		m.Kind = ledger.KindBlend
	}
	t.takeWhole(m, t.commonRule(legs, m.Said), legs)
}

func fallsAndRises(legs []*leg) (falls, rises []*leg) {
	for _, l := range legs {
		if l.Change < 0 {
			falls = append(falls, l)
		} else {
			rises = append(rises, l)
		}
	}
	return falls, rises
}

// commonRule returns the rule of a whole movement: that of every pair in it, or nil.
func (t *Translator) commonRule(legs []*leg, said mapping.Said) (common *mapping.Rule) {
	falls, rises := fallsAndRises(legs)
	if len(falls) == 0 || len(rises) == 0 {
		return nil
	}
	for i := range max(len(falls), len(rises)) {
		fall, rise := falls[min(i, len(falls)-1)], rises[min(i, len(rises)-1)]
		amount := rise.Change
		if len(falls) > 1 {
			amount = fall.Change
		}
		r := t.ruleFor(fall, rise, amount, said)
		if r == nil || i > 0 && r != common {
			return nil
		}
		common = r
	}
	return common
}

// matchRule makes a movement of a lone change, if a rule gives it a kind.
func (t *Translator) matchRule(l *leg) {
	if equal(l.Change, 0) {
		return
	}
	if r := t.ruleForLone(l, l.Change); r != nil && r.Kind != "" {
		t.takeWhole(&movement{N: t.number(), At: l.At, Said: l.Said}, r, []*leg{l})
	}
}

func (t *Translator) ruleForLone(l *leg, amount ledger.Volume) *mapping.Rule {
	if amount < 0 {
		return t.ruleFor(l, nil, amount, l.Said)
	}
	return t.ruleFor(nil, l, amount, l.Said)
}

// takeWhole has an inferred movement take the whole of its legs, under a rule if
// there is one.
func (t *Translator) takeWhole(m *movement, r *mapping.Rule, legs []*leg) {
	if r != nil {
		m.Kind, m.Rule, m.Said.Note = cmp.Or(r.Kind, m.Kind), r.Name, cmp.Or(m.Said.Note, r.Reason)
	}
	for _, l := range legs {
		s := side{Role: to, Want: l.Change, vessel: l.vessel}
		if l.Change < 0 {
			s.Role = from
		}
		m.Sides = append(m.Sides, s)
	}
	t.claim(m, legs)
	for _, l := range legs {
		t.close(l)
	}
}

// lotsMeet reports whether a movement brings together, in one vessel, lots that
// were apart. Wine without a lot is not known to differ from any.
func lotsMeet(falls, rises []*leg) bool {
	var poured []string
	differs := func(lots []string) bool {
		lots = slices.DeleteFunc(slices.Sorted(slices.Values(lots)), func(lot string) bool { return lot == "" })
		if len(poured) == 0 {
			poured = lots
		}
		return len(lots) > 0 && !slices.Equal(lots, poured)
	}
	for _, l := range falls {
		var lots []string
		for _, p := range l.Lots {
			if p.Volume < 0 {
				lots = append(lots, p.Lot)
			}
		}
		if differs(lots) {
			return true
		}
	}
	return len(poured) > 0 && slices.ContainsFunc(rises, func(l *leg) bool { return differs(l.Held) })
}
