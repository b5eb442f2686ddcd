package match

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// coarsestRounding is the largest step to which people round what a topping took.
const coarsestRounding = 10 * ledger.Litre

// A weighing adds up the signs of one candidate.
type weighing struct {
	*finder
	job          candidate
	falls, rises side
	// topping says that one vessel's wine brought barrels to the bung.
	topping bool
}

func (w *weighing) note(s sign, shows bool) {
	if shows {
		w.job.score += w.points(s)
	}
}

// weigh scores some falls and rises as one job. It returns nil if they cannot be one.
func (f *finder) weigh(falls, rises side) *candidate {
	w := weighing{finder: f, falls: falls, rises: rises}
	w.topping = w.isTopping()
	fit, fits := w.fit()
	if !fits {
		return nil
	}
	w.job.changes = slices.Concat(falls.changes, rises.changes)
	slices.Sort(w.job.changes)
	pause := f.longestPause(w.job.changes)
	if pause > f.Window || !f.markVessels(w.job.changes) {
		return nil
	}
	w.note(fit, true)
	w.note(surplus, fit != exact && fit != rounded && rises.total > -falls.total)
	w.weighSizes(fit, pause)
	w.weighLots()
	w.weighTime(pause)
	w.weighParts(fit, pause)
	switch {
	case w.topping:
		w.job.kind = ledger.KindTop
	case fit == lees:
		w.job.kind = ledger.KindRack
	default:
		w.job.kind = ledger.KindTransfer
	}
	return new(w.job)
}

func (f *finder) all(changes []int, is func(*Change) bool) bool {
	return f.count(changes, is) == len(changes)
}

func (f *finder) count(changes []int, is func(*Change) bool) (n int) {
	for _, i := range changes {
		if is(&f.changes[i]) {
			n++
		}
	}
	return n
}

func (w *weighing) isTopping() bool {
	// Where capacities are not known, only a row of barrels shows a topping.
	topped := func(c *Change) bool {
		return c.topped() || c.Capacity == 0 && len(w.rises.changes) > 3 && c.isSmallTopping()
	}
	if len(w.falls.changes) != 1 || !w.all(w.rises.changes, topped) {
		return false
	}
	// A little that is missing from one barrel is its ullage, and did not top the next.
	source, barrel := &w.changes[w.falls.changes[0]], &w.changes[w.rises.changes[0]]
	alike := source.Class == barrel.Class && (source.Class != "" || (source.Before-barrel.Before).Abs() <= part(barrel.Before, mostUllage))
	return !alike || !source.dipSized() || source.Class == "" && len(w.rises.changes) > 1
}

// fit returns the sign for how well the figures agree, if they do at all.
func (w *weighing) fit() (sign, bool) {
	fell, rose := -w.falls.total, w.rises.total
	miss, larger := (fell - rose).Abs(), max(fell, rose)
	switch {
	case miss <= share.Hair:
		return exact, true
	case miss <= part(larger, min(hoseShare, w.Tolerance)):
		return nearlyExact, true
	case miss <= part(larger, w.Tolerance):
		return withinTolerance, true
	case w.topping && (miss < roundedTo(fell) || fell > rose && miss <= part(fell, LeesShare)):
		return rounded, true
	}
	var drained, dipError ledger.Volume
	for _, i := range slices.Concat(w.falls.changes, w.rises.changes) {
		c := &w.changes[i]
		dipError += part(c.after(), share.Gauge)
		if c.empties() {
			drained += c.Before
		}
	}
	if fell > rose && miss <= part(drained, LeesShare) {
		return lees, true
	}
	return gauged, miss <= dipError && miss <= part(larger, looseShare)
}

// roundedTo returns the coarsest step to which a figure may have been rounded, or zero.
func roundedTo(figure ledger.Volume) ledger.Volume {
	for _, step := range []ledger.Volume{coarsestRounding, coarsestRounding / 2, ledger.Litre, ledger.Litre / 2} {
		if rest := figure % step; rest <= share.Hair || step-rest <= share.Hair {
			return step
		}
	}
	return 0
}

// weighSizes asks whether dips could have made these changes.
func (w *weighing) weighSizes(fit sign, pause time.Duration) {
	apart := pause > seconds || w.Source == Versions && !w.oneCommit()
	if w.topping {
		barrels := len(w.rises.changes)
		w.note(oneBarrel, barrels == 1)
		w.note(someBarrels, barrels == 2 || barrels == 3)
		w.note(rowOfBarrels, barrels > 3)
		w.note(fillsUllage, w.all(w.rises.changes, (*Change).fillsUllage))
		w.note(toppedApart, apart)
		w.note(roundedApart, fit != exact && (apart || w.Source == Versions && !w.hasWholeCommit()))
		return
	}
	fallDips, riseDips := w.count(w.falls.changes, (*Change).dipSized), w.count(w.rises.changes, (*Change).dipSized)
	onlyFallDips, onlyRiseDips := fallDips == len(w.falls.changes), riseDips == len(w.rises.changes)
	if onlyFallDips && onlyRiseDips {
		w.note(allDips, true)
		w.note(crumbs, w.rises.total < ledger.Litre)
		w.note(dipsApart, apart)
	} else {
		w.note(allSmall, (fit != exact || apart && w.Source != Days) && w.all(w.job.changes, (*Change).small))
	}
	w.note(dipsOnOneSide, (onlyFallDips || onlyRiseDips) && fit != exact)
	trifles := w.count(w.job.changes, func(c *Change) bool { return c.small() && c.Amount.Abs() < part(w.rises.total, hoseShare) })
	w.note(trifle, fallDips > 0 && !onlyFallDips || riseDips > 0 && !onlyRiseDips || trifles > 0 && fit != exact)
	w.note(emptied, w.count(w.falls.changes, (*Change).empties) > 0)
	w.note(filled, w.count(w.rises.changes, (*Change).fills) > 0)
	w.note(wholeMove, w.all(w.falls.changes, (*Change).empties) && w.all(w.rises.changes, func(c *Change) bool { return c.fills() || w.isLees(c) }))
}

// isLees reports whether a rise may be the lees of an emptied vessel, in one of their own.
func (w *weighing) isLees(c *Change) bool {
	return c.Amount <= part(w.rises.total, LeesShare) && len(w.rises.changes) == 2 && w.changes[w.falls.changes[0]].empties()
}

// weighLots notes the worst that the lot of any rise says. Wine without a lot says nothing.
func (w *weighing) weighLots() {
	lots, varieties := map[string]bool{}, map[string]bool{}
	for _, i := range w.falls.changes {
		c := &w.changes[i]
		lots[c.Lot], varieties[c.Variety] = true, true
	}
	if lots[""] {
		return
	}
	worst, known := sameLot, false
	for _, i := range w.rises.changes {
		c := &w.changes[i]
		// A blend of several varieties may be given any name.
		otherVariety := c.Variety != "" && len(varieties) == 1 && !varieties[""] && !varieties[c.Variety]
		var says sign
		switch {
		case c.Lot == "":
			continue
		case lots[c.Lot]:
			says = sameLot
		case w.isLees(c):
			continue
		case c.NewLot && (!otherVariety || !c.fills()):
			says = newLot
		case c.fills() && (len(lots) == 1 || otherVariety):
			says = becomesOtherWine
		default:
			says = joinsOtherWine
		}
		known = true
		if w.points(says) < w.points(worst) {
			worst = says
		}
	}
	w.note(worst, known && (!w.topping || worst == sameLot))
}

func (f *finder) longestPause(changes []int) (longest time.Duration) {
	for n := 1; n < len(changes); n++ {
		longest = max(longest, f.changes[changes[n-1]].When.Apart(f.changes[changes[n]].When))
	}
	return longest
}

func (w *weighing) oneCommit() bool {
	first := w.changes[w.job.changes[0]].When.Commit
	return w.all(w.job.changes, func(c *Change) bool { return c.When.Commit == first })
}

func (w *weighing) notePause(pause time.Duration) {
	w.note(withinSeconds, pause <= seconds)
	w.note(withinMinutes, pause > seconds && pause <= minutes)
	w.note(withinAnHour, pause > minutes && pause <= time.Hour)
	w.note(daysApart, pause > shift)
}

// weighTime asks when the changes were saved, and by whom.
func (w *weighing) weighTime(pause time.Duration) {
	if w.oneCommit() {
		w.note(sameCommit, true)
	} else {
		w.notePause(pause)
		w.note(interrupted, w.isInterrupted())
	}
	w.note(wholeCommit, w.hasWholeCommit())

	small := w.all(w.job.changes, (*Change).small)
	notes := map[string]bool{}
	for _, i := range w.falls.changes {
		notes[w.changes[i].Note] = w.changes[i].Note != ""
	}
	w.note(sameNote, !small && w.count(w.rises.changes, func(c *Change) bool { return notes[c.Note] }) > 0)

	named := map[string]bool{}
	for _, i := range w.job.changes {
		named[w.changes[i].Operator] = true
	}
	everyone := !named[""]
	delete(named, "")
	w.note(otherOperators, len(named) > 1)
	// One person also does a whole round of dips.
	w.note(sameOperator, everyone && len(named) == 1 && (w.topping || !small))
}

// hasWholeCommit reports whether the job has all of a commit in which wine both fell and rose.
func (w *weighing) hasWholeCommit() bool {
	fell, own := map[int64]bool{}, map[int64]int{}
	for _, i := range w.falls.changes {
		fell[w.changes[i].When.Commit] = true
	}
	for _, i := range w.job.changes {
		own[w.changes[i].When.Commit]++
	}
	return w.count(w.rises.changes, func(c *Change) bool {
		return fell[c.When.Commit] && own[c.When.Commit] == w.commitSize[c.When.Commit]
	}) > 0
}

// isInterrupted reports whether more than a dip was saved between the job's changes, by
// someone who may be the same person. A change of the same figure is a rival instead.
func (w *weighing) isInterrupted() bool {
	own := w.job.changes
	first := &w.changes[own[0]]
	for i := own[0]; i < min(own[len(own)-1], own[0]+len(own)+4*neighbours); i++ {
		if c := &w.changes[i]; !w.job.has(i) && !c.dipSized() && !byOthers(first, c) && c.Amount.Abs() != first.Amount.Abs() {
			return true
		}
	}
	return false
}

// weighParts asks how freely the changes were picked. The more ways there are to pick, the
// likelier that one of them balances by chance.
func (w *weighing) weighParts(fit sign, pause time.Duration) {
	own := w.job.changes
	w.note(leavesOut, w.leavesOut(&w.job))
	if len(own) == 2 || w.topping {
		return
	}
	w.note(manyParts, true)
	amongOtherWork := w.isInterrupted()
	if (fit == exact || fit == nearlyExact) && pause <= minutes && (w.Source != Versions || w.hasWholeCommit()) {
		tanks := w.count(own, func(c *Change) bool { return (c.fills() || c.empties()) && c.Amount.Abs() > largestBarrel })
		if amongOtherWork {
			tanks = min(tanks, 3) // Enough of them add up by chance.
		}
		w.job.score += w.points(wholeTank) * max(0, tanks-2)
	}
	if len(w.falls.changes) > 1 && len(w.rises.changes) > 1 {
		w.note(manyToMany, true)
		w.note(divides, w.divides())
	}

	if w.oneCommit() && w.hasWholeCommit() {
		return
	}
	for _, s := range []side{w.falls, w.rises} {
		w.job.score += w.points(smallPart) * min(w.count(s.changes, (*Change).small), len(s.changes)-1)
	}

	// Where nothing else was saved meanwhile, there was nothing to pick from.
	pace := minutes
	if amongOtherWork {
		pace = seconds
	}
	lots, strangers := map[string]int{}, 0
	for _, i := range own {
		lots[w.changes[i].Lot]++
	}
	for n, i := range own {
		c := &w.changes[i]
		beside := func(at int) bool {
			return at >= 0 && at < len(own) && w.Source != Versions && c.When.Apart(w.changes[own[at]].When) <= pace
		}
		if (c.Lot == "" || lots[c.Lot] == 1) && !beside(n-1) && !beside(n+1) {
			strangers++
		}
	}
	// Any pair may have two lots, so only further vessels count.
	w.job.score += w.points(stranger) * min(strangers, len(own)-2)
}

// leavesOut reports whether a candidate lacks a change that one of its own hardly comes without.
func (f *finder) leavesOut(c *candidate) bool {
	return slices.ContainsFunc(c.changes, func(i int) bool {
		return f.earlier[i] >= 0 && !c.has(f.earlier[i]) || f.later[i] >= 0 && !c.has(f.later[i])
	})
}

// divides reports whether a job is rather several side by side: one lot balances by
// itself, or a fall has its equal among the rises and is no part of a new lot.
func (w *weighing) divides() bool {
	fell, rose, amounts := map[string]ledger.Volume{}, map[string]ledger.Volume{}, map[ledger.Volume]bool{}
	for _, i := range w.falls.changes {
		c := &w.changes[i]
		fell[c.Lot] -= c.Amount
		amounts[-c.Amount] = true
	}
	for _, i := range w.rises.changes {
		rose[w.changes[i].Lot] += w.changes[i].Amount
	}
	for lot, out := range fell {
		if len(fell) > 1 && rose[lot] > 0 && (out-rose[lot]).Abs() <= part(out, LeesShare) {
			return true
		}
	}
	blended := len(rose) == 1 && w.all(w.rises.changes, func(c *Change) bool { return c.NewLot })
	return !blended && w.count(w.rises.changes, func(c *Change) bool { return amounts[c.Amount] }) > 0
}
