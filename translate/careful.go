package translate

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Step 2, for polls and files. The difference between two versions is no transaction:
// it may hold a day's work, or half a job. That two changes came together says little,
// so a movement is inferred only where figures and lots leave no other reading.

const ruleVersions = "falls and rises between versions of the tables can only be each other's"

const (
	// typedShare is how much of a vessel's volume a stock-take may well correct.
	typedShare = 0.05
	// crowd is how many unexplained changes of about its size make a match a likely accident.
	crowd = 3
	// mostAcross is how many changes of successive versions are looked at together.
	mostAcross = 1024
)

func (s *commit) ofVersions() bool { return s.Origin != "" }

// plain reports whether a change is more than a stock-take would find.
func (l *leg) plain() bool {
	return l.Change.Abs() > scale(max(l.Before.Abs(), (l.Before+l.Change).Abs()), typedShare)
}

// matchCarefully infers the movements of a due version: those within it, and then those
// whose other legs are what the next versions leave over.
func (t *Translator) matchCarefully(tx *transaction) {
	found, left := t.sift(tx.offered().legs, true)
	own := len(left)
	for e, n := t.window.transactions.Front(), 0; own > 0 && e != nil && n < horizon; e, n = e.Next(), n+1 {
		if other := e.Value.(*transaction); other != tx && t.together(other.at, tx.at) {
			legs := other.offered().legs
			if len(left)+len(legs) > mostAcross {
				left = left[:own]
				break
			}
			_, legs = t.sift(slices.DeleteFunc(slices.Clone(legs), t.awaited), true)
			left = append(left, legs...)
		}
	}
	if len(left) > own {
		across, _ := t.sift(left, false)
		found = append(found, slices.DeleteFunc(across, func(legs []*leg) bool {
			return !slices.ContainsFunc(legs, func(l *leg) bool { return l.transaction == tx })
		})...)
	}
	for _, legs := range found {
		slices.SortFunc(legs, func(a, b *leg) int { return cmp.Compare(a.N, b.N) })
		t.infer(legs)
	}
}

// sift divides changes into movements and those left over. It tries all the changes of
// a lot, then those of them that are plain, then equal amounts, and last all that is left.
func (t *Translator) sift(legs []*leg, oneVersion bool) (found [][]*leg, left []*leg) {
	type likeness struct {
		lot    string
		amount ledger.Volume
		plain  bool
	}
	left = legs
	for i, like := range []func(*leg) likeness{
		func(l *leg) likeness { return likeness{lot: l.movedLot()} },
		func(l *leg) likeness { return likeness{lot: l.movedLot(), plain: l.plain()} },
		func(l *leg) likeness { return likeness{lot: l.movedLot(), amount: l.Change.Abs()} },
		func(l *leg) likeness { return likeness{amount: l.Change.Abs()} },
	} {
		groups, byAmount := groupBy(left, like), i >= 2
		left = nil
		for _, group := range groups {
			// Among changes without a lot, or of one amount, only a pair says anything.
			if (len(group) == 2 || !byAmount && group[0].movedLot() != "") && t.speaksForItself(group, legs) {
				found = append(found, group)
			} else {
				left = append(left, group...)
			}
		}
	}
	if t.isAllThatChanged(left, oneVersion) {
		return append(found, left), nil
	}

	amounts := make([]ledger.Volume, len(left))
	for i, l := range left {
		amounts[i] = l.Change.Abs()
	}
	slices.Sort(amounts)
	return slices.DeleteFunc(found, func(group []*leg) bool {
		doubtful := byChance(group, amounts)
		if doubtful {
			left = append(left, group...)
		}
		return doubtful
	}), left
}

// speaksForItself reports whether some changes are a movement, whatever else was done.
func (t *Translator) speaksForItself(group, all []*leg) bool {
	o := offerOf(group)
	if !t.isMovement(o) || !distinct(group) || slices.ContainsFunc(group, (*leg).turnedOver) || !oneLot(group) {
		return false
	}
	if equal(o.net(), 0) {
		// A dip may make up a movement's loss exactly, but hardly the ullage of a row of barrels.
		dipped := len(group) > 2 && slices.ContainsFunc(group, (*leg).slight)
		return !dipped && slices.ContainsFunc(group, (*leg).plain) || o.rises > 1 && t.looksLikeTopping(group)
	}
	// Wine may be lost on the way. Then only its lot, or the lack of any other change, vouches for it.
	return (o.lot != "" || len(group) == len(all)) && !slices.ContainsFunc(group, func(l *leg) bool {
		return !l.plain() || l.Said.Operator != "" && o.operator != "" && l.Said.Operator != o.operator
	})
}

// isAllThatChanged reports whether changes that leave no remainder are a movement.
// Since nothing else needs explaining, they may be small, or of several lots.
func (t *Translator) isAllThatChanged(legs []*leg, oneVersion bool) bool {
	o := offerOf(legs)
	if !t.isMovement(o) || !equal(o.net(), 0) || !distinct(legs) || slices.ContainsFunc(legs, (*leg).turnedOver) {
		return false
	}
	// A round of dips is typed one after another, and any two of them may cancel.
	return oneVersion && !o.slight || slices.ContainsFunc(legs, (*leg).plain) || t.looksLikeTopping(legs)
}

func (t *Translator) looksLikeTopping(legs []*leg) bool {
	return !slices.ContainsFunc(legs, func(l *leg) bool { return l.Change > bucketful }) &&
		(&balancer{Translator: t, offers: []offer{*offerOf(legs)}}).isTopping([]int{0})
}

// oneLot reports whether all the wine that some changes show is of one lot, where it has any.
func oneLot(legs []*leg) bool {
	var lot string
	for _, l := range legs {
		if moved := l.movedLot(); lot == "" {
			lot = moved
		} else if moved != "" && moved != lot {
			return false
		}
	}
	return true
}

// byChance reports whether the sorted amounts that nothing explains speak against a movement.
func byChance(group []*leg, amounts []ledger.Volume) bool {
	between := func(low, high ledger.Volume) int {
		first, _ := slices.BinarySearch(amounts, low)
		last, _ := slices.BinarySearch(amounts, high+1)
		return last - first
	}
	o := offerOf(group)
	if !equal(o.net(), 0) && between(o.fell-hair, o.fell+hair)+between(o.rose-hair, o.rose+hair) > 0 {
		return true // Another change fits one of its sides better.
	}
	whole := slices.ContainsFunc(group, func(l *leg) bool { return l.Before == 0 || l.Before+l.Change == 0 })
	return !whole && between(o.fell/2, 2*o.fell) >= crowd
}
