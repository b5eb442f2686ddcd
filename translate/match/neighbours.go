package match

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// weighNeighbours marks down the candidates around which much stays unexplained. In a round
// of dips or a stock-take, some figures balance by chance.
func (f *finder) weighNeighbours() {
	explained := slices.Clone(f.taken)
	for _, c := range f.candidates {
		if c.score < threshold || f.mayBeDips(c) && !f.isRow(c) {
			continue
		}
		for _, i := range c.changes {
			explained[i] = true
		}
	}
	for _, c := range f.candidates {
		if c.kind == ledger.KindReversal || f.count(c.changes, (*Change).fills)+f.count(c.changes, (*Change).empties) > 0 {
			continue
		}
		dips, alike := f.unexplainedAround(c, explained)
		if f.mayBeDips(c) || c.kind == ledger.KindTop {
			c.score += f.points(roundOfDips) * min(5, dips)
		} else {
			c.score += f.points(crowd) * min(6, max(0, alike-1))
		}
	}
}

// mayBeDips reports whether a stock-take could have found all of a candidate's changes.
func (f *finder) mayBeDips(c *candidate) bool { return f.all(c.changes, (*Change).small) }

// isRow reports whether a candidate brings a row of barrels to the bung. Only a stock-take
// of those very barrels does that by chance.
func (f *finder) isRow(c *candidate) bool {
	return c.kind == ledger.KindTop && (len(c.changes) > 4 || f.count(c.changes, (*Change).fillsUllage) == len(c.changes)-1)
}

// unexplainedAround counts the unexplained changes of other vessels that were saved at about a
// candidate's time: those that are small, and those of about its size.
func (f *finder) unexplainedAround(c *candidate, explained []bool) (dips, alike int) {
	f.markVessels(c.changes)
	first, last := c.changes[0], c.changes[len(c.changes)-1]
	var size ledger.Volume
	for _, i := range c.changes {
		size += max(0, f.changes[i].Amount)
	}
	// What a program saved by itself has nothing to do with the commits around it.
	alone := f.Source == Log && f.commitSize[f.changes[first].When.Commit] == len(c.changes) && f.changes[first].When.Commit == f.changes[last].When.Commit
	if alone {
		return 0, 0
	}
	near := min(f.Window, time.Hour)
	if f.Source == Log && f.longestPause(c.changes) <= seconds || f.isRow(c) {
		near = seconds
	}
	each := size / ledger.Volume(f.count(c.changes, (*Change).rises))
	const reach = 8 * neighbours
	for i := max(0, first-reach); i < min(len(f.changes), first+len(c.changes)+reach); i++ {
		other := &f.changes[i]
		if explained[i] || f.marked(i) || byOthers(other, &f.changes[first]) {
			continue
		}
		if (i < first || i > last) && other.When.Apart(f.changes[first].When) > near && other.When.Apart(f.changes[last].When) > near {
			continue
		}
		if amount := other.Amount.Abs(); other.small() && amount >= each/4 && amount <= 4*each {
			dips++
		}
		if amount := other.Amount.Abs(); amount >= size/2 && amount <= 2*size {
			alike++
		}
	}
	return dips, alike
}
