package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// The limits of the search. Among more changes than these, figures that balance prove nothing.
const (
	// neighbours is how many others a change is tried with, in each list and direction.
	neighbours = 8
	// mostPicked is how many of its neighbours may be picked freely.
	mostPicked = 4
	// effort is how often, on average, a change may be part of a long run that is tried.
	effort = 64
)

// A likeness is something that changes which go one way may have in common.
type likeness struct {
	rises         bool
	lot, operator string
	commit        int64
	// topped keeps to barrels that rose to the bung, and noDips to changes that are more than a dip.
	// tanks keeps to those of them that are in larger vessels than barrels.
	topped, noDips, tanks bool
}

// likenesses returns those under which a change is listed.
func likenesses(c *Change) []likeness {
	rises := c.rises()
	all := append(make([]likeness, 0, 12), likeness{rises: rises})
	all = append(all, likeness{rises: rises, commit: c.When.Commit + 1})
	if c.Lot != "" {
		all = append(all, likeness{rises: rises, lot: c.Lot})
	}
	if c.Operator != "" {
		all = append(all, likeness{rises: rises, operator: c.Operator})
	}
	for _, l := range all {
		l.topped = c.topped()
		l.noDips = !l.topped && !c.dipSized()
		if l.topped || l.noDips {
			all = append(all, l)
		}
		l.tanks = l.noDips && max(c.Before, c.after()) > largestBarrel
		if l.tanks {
			all = append(all, l)
		}
	}
	return all
}

// A side is changes that go one way: the falls of a job, or its rises.
type side struct {
	changes []int
	total   ledger.Volume
}

// lists are the changes of each likeness, in the order of time.
type lists struct {
	order []likeness
	of    map[likeness][]int
}

// generate lists the candidates. Single changes and groups of like ones are tried against
// each other. Since a group may hold changes of other jobs, each is also tried against a
// run or a few picks of its neighbours.
func (f *finder) generate() {
	all := f.list()
	f.link(all)
	sides := f.sides(all)
	f.pairSides(sides)

	slices.SortStableFunc(sides, func(a, b side) int { return cmp.Compare(b.total.Abs(), a.total.Abs()) })
	budget := effort * len(f.changes)
	for _, s := range sides {
		if len(s.changes) > mostPicked {
			continue
		}
		for _, like := range f.partnersOf(s) {
			if list := all.of[like]; len(list) > 1 {
				budget -= f.tryRuns(s, list, max(budget, 2*neighbours))
				if like.noDips {
					f.tryPicks(s, f.nearest(s, list), 0)
				}
			}
		}
	}
	f.tryTakenBack()
}

func (f *finder) list() lists {
	all := lists{of: map[likeness][]int{}}
	for i := range f.changes {
		if f.taken[i] || isNothing(f.changes[i].Amount) {
			continue
		}
		for _, like := range likenesses(&f.changes[i]) {
			if all.of[like] == nil {
				all.order = append(all.order, like)
			}
			all.of[like] = append(all.of[like], i)
		}
	}
	return all
}

// partnersOf returns the likenesses under which a side's other side may be listed.
func (f *finder) partnersOf(s side) []likeness {
	first := &f.changes[s.changes[0]]
	other := Change{Amount: -first.Amount / first.Amount.Abs() * 2 * largestBarrel, Lot: first.Lot, Operator: first.Operator, When: first.When}
	other.Before = max(0, -other.Amount)
	var partners []likeness
	for _, like := range likenesses(&other) {
		switch {
		case len(s.changes) > 1 || !first.dipSized():
			if like.noDips || like.lot != "" && len(s.changes) == 1 {
				partners = append(partners, like)
			}
		case like.lot != "":
			partners = append(partners, like)
		}
		if like.rises && !like.noDips && len(s.changes) == 1 {
			like.topped = true
			partners = append(partners, like)
		}
	}
	return partners
}

// link finds the barrels that were topped one after another, the vessels that got one new lot,
// and the barrels that were filled or emptied on one screen.
func (f *finder) link(all lists) {
	f.earlier, f.later = slices.Repeat([]int{-1}, len(f.changes)), slices.Repeat([]int{-1}, len(f.changes))
	for _, like := range all.order {
		round := like == likeness{rises: true, topped: true}
		list := all.of[like]
		blend := like.rises && like.noDips && like.lot != ""
		screen := like.noDips && like.commit != 0 && f.Source != Versions && len(list) == f.commitSize[like.commit-1]
		if !round && !blend && !screen {
			continue
		}
		for n := 1; n < len(list); n++ {
			i, j := list[n-1], list[n]
			a, b := &f.changes[i], &f.changes[j]
			follows := round && j == i+1 && (a.Lot == b.Lot || a.When.Commit == b.When.Commit)
			follows = follows || screen && max(a.Before, a.after(), b.Before, b.after()) <= largestBarrel
			if (follows || blend && a.NewLot && b.NewLot) && a.When.Apart(b.When) <= min(minutes, f.Window) && !byOthers(a, b) {
				f.later[i], f.earlier[j] = j, i
			}
		}
	}
}

// sides returns each single change, and each group of like changes between two pauses.
func (f *finder) sides(all lists) (sides []side) {
	known := map[uint64]bool{}
	add := func(changes []int) {
		key := keyOf(changes)
		if !known[key] && f.markVessels(changes) {
			known[key] = true
			sides = append(sides, side{changes, f.total(changes)})
		}
	}
	for _, like := range all.order {
		list := all.of[like]
		for _, pause := range []time.Duration{-1, seconds, minutes, time.Hour, f.Window} {
			start := 0
			for n := 1; n <= len(list); n++ {
				if n == len(list) || f.changes[list[n-1]].When.Apart(f.changes[list[n]].When) > min(pause, f.Window) {
					add(list[start:n:n])
					start = n
				}
			}
		}
	}
	// A blend may go into two tanks, each with a lot of its own.
	fresh := slices.DeleteFunc(slices.Clone(all.of[likeness{rises: true, noDips: true, tanks: true}]), func(i int) bool { return !f.changes[i].NewLot })
	for n, i := range fresh {
		for _, j := range fresh[n+1 : min(len(fresh), n+3)] {
			if f.changes[i].When.Apart(f.changes[j].When) <= min(f.Window, 3*minutes) {
				add([]int{i, j})
			}
		}
	}
	slices.SortStableFunc(sides, func(a, b side) int { return cmp.Compare(a.changes[0], b.changes[0]) })
	return sides
}

// sameTotal holds the sides of one total, or of about one total.
type sameTotal struct {
	rises, group, exact bool
	size                int64
}

// shelfSize grows by one with each half more of a total.
func shelfSize(total ledger.Volume) int64 {
	return int64(math.Log(float64(total.Abs())) / math.Log(1.5))
}

// pairSides tries each side with the nearest in time that go the other way by about as much.
func (f *finder) pairSides(sides []side) {
	shelves := map[sameTotal][]side{}
	for _, s := range sides {
		for _, on := range []sameTotal{
			{rises: s.total > 0, group: len(s.changes) > 1, size: shelfSize(s.total)},
			{rises: s.total > 0, exact: true, size: int64(s.total.Abs())},
		} {
			shelves[on] = append(shelves[on], s)
		}
	}
	for _, s := range sides {
		try := func(others []side) {
			at, _ := slices.BinarySearchFunc(others, s.changes[0], func(o side, first int) int { return cmp.Compare(o.changes[0], first) })
			for _, other := range others[max(0, at-neighbours):min(len(others), at+neighbours)] {
				f.try(s, other)
			}
		}
		try(shelves[sameTotal{rises: s.total < 0, exact: true, size: int64(s.total.Abs())}])
		for size := shelfSize(s.total) - 1; size <= shelfSize(s.total)+1; size++ {
			try(shelves[sameTotal{rises: s.total < 0, size: size}])
			try(shelves[sameTotal{rises: s.total < 0, size: size, group: true}])
		}
	}
}

// tryRuns tries a side with the changes of a list that come just before it, just after it
// and around it, as when a row of barrels is filled. It returns how many it looked at.
func (f *finder) tryRuns(s side, list []int, most int) (looked int) {
	at, _ := slices.BinarySearch(list, s.changes[0])
	for _, way := range []struct{ back, forth bool }{{true, false}, {false, true}, {true, true}} {
		var run side
		before, after := at-1, at
		first, last := s.changes[0], s.changes[0]
		for run.total.Abs() < s.total.Abs() && len(run.changes) < most {
			back := way.back && before >= 0 && f.within(list[before], first)
			forth := way.forth && after < len(list) && f.within(last, list[after])
			if back && forth {
				back = s.changes[0]-list[before] <= list[after]-s.changes[0]
			}
			if !back && !forth {
				break
			}
			var next int
			if back {
				next, first, before = list[before], list[before], before-1
			} else {
				next, last, after = list[after], list[after], after+1
			}
			run = side{append(run.changes, next), run.total + f.changes[next].Amount}
		}
		looked += len(run.changes)
		// The last few may belong to another job.
		for n := len(run.changes); n > 1 && n > len(run.changes)-3; n-- {
			f.try(s, side{run.changes[:n], run.total})
			run.total -= f.changes[run.changes[n-1]].Amount
		}
	}
	return looked
}

// nearest returns the changes of a list that are nearest to a side, and no larger than it.
func (f *finder) nearest(s side, list []int) (near []int) {
	at, _ := slices.BinarySearch(list, s.changes[0])
	for _, i := range list[max(0, at-neighbours):min(len(list), at+neighbours)] {
		if f.changes[i].Amount.Abs() < s.total.Abs() && f.within(i, s.changes[0]) {
			near = append(near, i)
		}
	}
	slices.SortStableFunc(near, func(i, j int) int {
		return cmp.Compare(max(i-s.changes[0], s.changes[0]-i), max(j-s.changes[0], s.changes[0]-j))
	})
	return near[:min(len(near), neighbours)]
}

// tryPicks tries a side with every way to add a few of some changes to those picked so far.
func (f *finder) tryPicks(s side, from []int, total ledger.Volume, picked ...int) {
	for n, i := range from {
		more := side{append(picked, i), total + f.changes[i].Amount}
		if len(more.changes) > 1 {
			f.try(s, more)
		}
		if len(more.changes) < mostPicked && more.total.Abs() < s.total.Abs() {
			f.tryPicks(s, from[n+1:], more.total, more.changes...)
		}
	}
}

// try scores two sides as one job, and keeps it if it is worth a second look.
func (f *finder) try(a, b side) {
	larger := max(a.total.Abs(), b.total.Abs())
	if miss := (a.total + b.total).Abs(); miss > part(larger, looseShare) && miss > min(larger/2, coarsestRounding) {
		return
	}
	key := keyOf(a.changes) + keyOf(b.changes)
	if f.listed[key] {
		return
	}
	f.listed[key] = true
	if a.total > 0 {
		a, b = b, a
	}
	if c := f.weigh(a, b); c != nil && c.score >= doubt {
		f.candidates = append(f.candidates, c)
	}
}

func (f *finder) total(changes []int) (total ledger.Volume) {
	for _, i := range changes {
		total += f.changes[i].Amount
	}
	return total
}

// keyOf is the same for the same changes in any order. The key of two lists together is the sum of theirs.
func keyOf(changes []int) (key uint64) {
	for _, i := range changes {
		key += scramble(uint64(i))
	}
	return key
}

// scramble spreads a small number over all bits.
func scramble(n uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	for range 2 {
		n = (n + 1) * odd
		n ^= n >> 29
	}
	return n
}
