package translate

import "slices"

// settle accounts for the legs that operations have left of a due transaction: as an
// inferred movement if there is one, and else each by itself.
func (t *Translator) settle(tx *transaction) {
	due := t.dueWith(tx)
	t.forgetRead(tx.at)
	t.matchInferred(due)
	if slices.ContainsFunc(due, (*transaction).removes) {
		t.holdVanished(tx.at)
	}
	for _, tx := range due {
		for _, l := range tx.legs {
			if l.untouched() {
				t.matchRule(l)
			}
			if l.untouched() && !equal(l.Change, 0) {
				t.noteRead(l)
			}
			t.close(l)
		}
	}
}

// crowded is the most transactions times legs for which the matcher looks at the
// window anew for each transaction.
const crowded = 48 * 48

// dueWith returns a due transaction and, in a crowded window, those of the next half
// window too. Each change is then looked at a few times, however many there are.
func (t *Translator) dueWith(tx *transaction) []*transaction {
	due := []*transaction{tx}
	if t.window.transactions.Len()*len(t.window.legs) <= crowded || !tx.hasFreeLeg() {
		return due
	}
	until := tx.at.Clock.Add(t.plan.Mapping.Pairing.Window / 2)
	for e := tx.listed.Next(); e != nil; e = e.Next() {
		next := e.Value.(*transaction)
		if next.at.Clock.After(until) {
			break
		}
		if !next.isClaimed() {
			due = append(due, next)
		}
	}
	return due
}

// isClaimed reports whether an operation has claimed one of the open legs, or may yet.
func (tx *transaction) isClaimed() bool {
	return slices.ContainsFunc(tx.legs, func(l *leg) bool { return !l.Closed && (len(l.claims) > 0 || l.vessel.wanted.Len() > 0) })
}
