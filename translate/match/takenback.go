package match

import (
	"cmp"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// tryTakenBack lists each vessel's changes that undo the one before, as the fix of a typo does.
func (f *finder) tryTakenBack() {
	var whole []*candidate
	for _, own := range f.byVessel {
		for n := 1; n < len(own); n++ {
			c := f.weighTakenBack(own[n-1], own[n])
			if c == nil {
				continue
			}
			f.candidates = append(f.candidates, c)
			if isNothing(f.total(c.changes)) {
				whole = append(whole, c)
			}
		}
	}
	// Wine that went into the wrong tank, and back, is taken back in both.
	slices.SortFunc(whole, func(a, b *candidate) int { return cmp.Compare(a.changes[0], b.changes[0]) })
	for n, c := range whole {
		first := &f.changes[c.changes[0]]
		mirrors := func(other *candidate) bool {
			overlap := other.changes[0] < c.changes[1] && c.changes[0] < other.changes[1]
			return overlap && (first.Amount+f.changes[other.changes[0]].Amount).Abs() <= part(first.Amount, LeesShare)
		}
		if slices.ContainsFunc(whole[max(0, n-neighbours):min(len(whole), n+neighbours)], mirrors) {
			c.score += f.points(bothBack)
		}
	}
}

// weighTakenBack scores a vessel's second change as undoing its first. It returns nil if it does not.
func (f *finder) weighTakenBack(i, j int) *candidate {
	first, second := &f.changes[i], &f.changes[j]
	left, pause := (first.Amount + second.Amount).Abs(), first.When.Apart(second.When)
	// A vessel may really be filled and emptied within the day.
	turnedOver := (first.fills() || first.empties()) && (left > share.Hair || pause > time.Hour)
	switch {
	case f.taken[i] || f.taken[j] || pause > min(f.Window, 2*shift) || first.When.Commit == second.When.Commit:
		return nil
	case left > first.Amount.Abs()/10 || first.Lot != second.Lot || first.dipSized() || second.topped() && first.small() || turnedOver:
		return nil
	}
	w := weighing{finder: f, job: candidate{changes: []int{i, j}, kind: ledger.KindReversal}}
	w.note(takenBack, true)
	w.note(exact, left <= share.Hair)
	w.note(withinTolerance, left > share.Hair)
	w.note(allSmall, left > share.Hair && first.small())
	w.notePause(pause)
	return new(w.job)
}
