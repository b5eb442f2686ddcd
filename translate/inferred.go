package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Step 2: falls and rises that nothing was logged for are a movement, if they
// balance as one to many or many to one.

// The rules that are built in, as an inferred event names them.
const (
	ruleWithin = "falls and rises balance in one transaction"
	ruleAcross = "falls and rises balance within the pairing window"
)

// slightShare is the most of a vessel's volume that a dip may well find missing or extra.
const slightShare = 0.03

// offered returns what a transaction has left for an inferred movement.
func (tx *transaction) offered() *offer {
	if tx.offer != nil {
		return tx.offer
	}
	o := &offer{at: tx.at, slight: true}
	for _, l := range tx.legs {
		if !l.untouched() || equal(l.Change, 0) {
			continue
		}
		o.mixed = o.mixed || o.count > 0 && !sameWay(l.Change, o.legs[0].Change)
		o.slight = o.slight && l.Change.Abs() <= scale(l.Before.Abs(), slightShare)
		o.amount, o.count, o.legs = o.amount+l.Change, o.count+1, append(o.legs, l)
	}
	if o.count > 0 {
		first := o.legs[0]
		o.vessel, o.lot, o.operator = first.vessel, first.movedLot(), first.Said.Operator
	}
	tx.offer = o
	return o
}

// offersNear returns the offers of the oldest transactions within the window of a
// commit, less those that are a movement or a stock-take by themselves.
func (t *Translator) offersNear(at *stamp, except *transaction) ([]offer, []*transaction) {
	return t.offersUpTo(horizon, at, except)
}

func (t *Translator) offersUpTo(most int, at *stamp, except *transaction) (offers []offer, txs []*transaction) {
	e := t.window.transactions.Front()
	for n := 0; e != nil && n < most; n, e = n+1, e.Next() {
		tx := e.Value.(*transaction)
		if o := tx.offered(); tx != except && o.count > 0 && !o.mixed && t.together(tx.at, at) {
			offers, txs = append(offers, *o), append(txs, tx)
		}
	}
	return offers, txs
}

// matchInferred looks for the movement that a due transaction is, or is part of.
func (t *Translator) matchInferred(tx *transaction) {
	own := *tx.offered()
	if own.count == 0 {
		return
	}
	if own.mixed {
		for _, legs := range t.movementsWithin(own.legs) {
			t.infer(legs, ruleWithin)
		}
		return
	}
	others, _ := t.offersNear(tx.at, tx)
	offers := append([]offer{own}, others...)
	found := t.balance(offers)
	// Thousands of barrels may be topped from one tank, each in a commit of its
	// own. Looking at the whole window once for all of them keeps that linear.
	if all := t.window.transactions; found == nil && all.Len() > horizon && tx.at.N > t.progress.Swept {
		t.progress.Swept = all.Back().Value.(*transaction).at.N
		others, _ = t.offersUpTo(all.Len(), tx.at, tx)
		offers = append([]offer{own}, others...)
		found = t.balanceAll(offers)
	}
	var legs []*leg
	for _, i := range found {
		legs = append(legs, offers[i].legs...)
	}
	if len(legs) > 0 && distinct(legs) {
		slices.SortFunc(legs, func(a, b *leg) int { return cmp.Compare(a.N, b.N) })
		t.infer(legs, ruleAcross)
	}
}

func distinct(legs []*leg) bool {
	seen := make(map[*vessel]bool, len(legs))
	for _, l := range legs {
		seen[l.vessel] = true
	}
	return len(seen) == len(legs)
}

func (t *Translator) isMovement(legs []*leg) bool {
	var fell, rose ledger.Volume
	falls := 0
	for _, l := range legs {
		if l.Change < 0 {
			fell, falls = fell-l.Change, falls+1
		} else {
			rose += l.Change
		}
	}
	return min(falls, len(legs)-falls) == 1 && t.plan.balances(fell, rose)
}

// movementsWithin divides one transaction's falls and rises into movements: as a
// whole, by lot, or by amount. If any would be left over it is a stock-take, and
// no pair is picked out of it.
func (t *Translator) movementsWithin(legs []*leg) [][]*leg {
	if t.isMovement(legs) {
		return [][]*leg{legs}
	}
	var found [][]*leg
	take := func(groups [][]*leg) {
		legs = nil
		for _, group := range groups {
			if t.isMovement(group) {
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

// infer makes a movement of legs that balance.
func (t *Translator) infer(legs []*leg, why string) {
	m := &movement{N: t.number(), At: legs[0].At, Kind: ledger.KindTransfer, Rule: why}
	var falls, rises []*leg
	for _, l := range legs {
		if m.Said = m.Said.or(l.Said); l.Change < 0 {
			falls = append(falls, l)
		} else {
			rises = append(rises, l)
		}
	}
	if lotsMeet(falls, rises) {
		m.Kind = ledger.KindBlend
	}
	// A rule speaks for the whole movement only if it is the rule of every pair in it.
	var common *rule
	for i := range max(len(falls), len(rises)) {
		fall, rise := falls[min(i, len(falls)-1)], rises[min(i, len(rises)-1)]
		amount := rise.Change
		if len(falls) > 1 {
			amount = fall.Change
		}
		r := t.ruleFor(fall, rise, amount, m.Said)
		if r == nil || i > 0 && r != common {
			common = nil
			break
		}
		common = r
	}
	t.takeWhole(m, common, legs)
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

func (t *Translator) ruleForLone(l *leg, amount ledger.Volume) *rule {
	if amount < 0 {
		return t.ruleFor(l, nil, amount, l.Said)
	}
	return t.ruleFor(nil, l, amount, l.Said)
}

// takeWhole has an inferred movement take the whole of its legs, under a rule if
// there is one.
func (t *Translator) takeWhole(m *movement, r *rule, legs []*leg) {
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
