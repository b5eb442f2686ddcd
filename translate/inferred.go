package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Step 2: falls and rises that nothing was logged for are a movement, if package
// match finds them to be one job.

// The rules that are built in, as an inferred event names them.
const (
	ruleWithin   = "falls and rises balance in one transaction"
	ruleAcross   = "falls and rises balance within the pairing window"
	ruleVersions = "falls and rises between versions of the tables can only be each other's"
)

// matchInferred makes movements of the jobs that have a part in some transactions.
func (t *Translator) matchInferred(due []*transaction) {
	if !slices.ContainsFunc(due, (*transaction).hasFreeLeg) {
		return
	}
	settling := make(map[*transaction]bool, len(due))
	for _, tx := range due {
		settling[tx] = true
	}
	isDue := func(l *leg) bool { return settling[l.transaction] }
	t.matchInverses(t.freeLegs(isDue), isDue)
	t.unfold(t.freeLegs(isDue), isDue)

	// What is left of a change that was taken back may be part of a job.
	for netted := true; netted; {
		netted = false
		var moved []job
		for _, found := range t.findJobs(t.freeLegs(isDue), due[0].at, nil) {
			switch {
			case !slices.ContainsFunc(found.legs, isDue):
			case found.kind != ledger.KindReversal:
				moved = append(moved, found)
			case found.legs[0].next() == found.legs[1]:
				t.merge(found.legs[0])
				netted = true
			}
		}
		t.inferAll(moved)
	}
}

func (tx *transaction) hasFreeLeg() bool { return slices.ContainsFunc(tx.legs, (*leg).untouched) }

// freeLegs returns the legs that no operation has claimed or, unless they are due, may yet claim.
func (t *Translator) freeLegs(isDue func(*leg) bool) (legs []*leg) {
	for e := t.window.transactions.Front(); e != nil; e = e.Next() {
		for _, l := range e.Value.(*transaction).legs {
			if l.untouched() && len(l.Lots) > 0 && (isDue(l) || !t.awaited(l)) {
				legs = append(legs, l)
			}
		}
	}
	return legs
}

// awaited reports whether an operation that is still waiting may be about a leg.
func (t *Translator) awaited(l *leg) bool {
	const mostAsked = 9
	e := l.vessel.wanted.Front()
	for n := 0; e != nil && n < mostAsked; n, e = n+1, e.Next() {
		s := e.Value.(*side)
		if (sameWay(s.net(), l.Change) || s.Member) && t.together(s.movement.At, l.At) {
			return true
		}
	}
	return false
}

// inferred returns the movement that a job is, without its sides.
func (t *Translator) inferred(j job) *movement {
	m := &movement{N: t.number(), At: j.legs[0].At, Kind: j.kind, Rule: ruleWithin}
	for _, l := range j.legs {
		m.Said = m.Said.Or(l.Said)
		if l.At.N != m.At.N {
			m.Rule = ruleAcross
		}
	}
	if m.At.ofVersions() {
		m.Rule = ruleVersions
	}
	if m.Kind != ledger.KindTop && lotsMeet(fallsAndRises(j.legs)) {
		m.Kind = ledger.KindBlend
	}
	m.follow(t.commonRule(j.legs, m.Said))
	return m
}

// follow gives a movement the kind and reason of a rule, if there is one.
func (m *movement) follow(r *mapping.Rule) {
	if r != nil {
		m.Kind, m.Rule, m.Said.Note = cmp.Or(r.Kind, m.Kind), r.Name, cmp.Or(m.Said.Note, r.Reason)
	}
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
		m := &movement{N: t.number(), At: l.At, Said: l.Said}
		m.follow(r)
		t.takeWhole(m, []*leg{l})
	}
}

func (t *Translator) ruleForLone(l *leg, amount ledger.Volume) *mapping.Rule {
	if amount < 0 {
		return t.ruleFor(l, nil, amount, l.Said)
	}
	return t.ruleFor(nil, l, amount, l.Said)
}

// takeWhole has an inferred movement take the whole of some legs. Any sides that it
// has already are for wine in work, which has no leg.
func (t *Translator) takeWhole(m *movement, legs []*leg) {
	claimed := append(make([]*leg, len(m.Sides)), legs...)
	for _, l := range legs {
		m.Sides = append(m.Sides, sideOf(l.vessel, l.Change))
	}
	t.claim(m, claimed)
	for _, s := range m.Sides {
		t.close(s.leg)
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
