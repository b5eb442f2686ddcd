package setup

import (
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// jobs are how the rows of a log belong together, where each has only one vessel.
type jobs struct {
	// column has one value in all rows of a job. It is nil if they only share their time, or their place in the table.
	column *column
	// paired marks the rows whose job has others that go the other way.
	paired []bool
	// whole counts the jobs in which about as much arrives as leaves.
	whole int
}

// jobsOf finds the column under whose values wine leaves one vessel and enters another.
func (a *account) jobsOf(r *reading) *jobs {
	if a.jobs[r] != nil {
		return a.jobs[r]
	}
	halves := filter(slices.Collect(r.moves), func(m move) bool { return !m.still && (m.from < 0) != (m.to < 0) })
	found := &jobs{paired: make([]bool, r.table.rows)}
	lot := a.lotColumn(r.table)
	candidates := r.table.where(func(c *column) bool {
		aboutWine := c == lot || c.words.Has(vocabulary.Lot, vocabulary.Article) || c.target != nil && c != r.heading
		return c != r.table.key && c != r.code && !c.isTime() && !aboutWine && (c.isText() || c.isWhole()) && !soundsLikeVolume(c)
	})
	for _, c := range candidates {
		// Chance makes a few groups balance, in any column.
		if j, mixed := group(halves, c); j.whole > found.whole && 3*j.whole >= 2*mixed && 40*len(c.counts) >= len(halves) {
			found, found.column = j, c
		}
	}
	if time := workTime(r.columns()); found.column == nil && time != nil {
		found, _ = group(halves, time)
	}
	for i := 1; found.column == nil && i < len(halves); i++ {
		one, next := halves[i-1], halves[i]
		if one.volume == next.volume && (one.to < 0) != (next.to < 0) && one.vessel() != next.vessel() && r.from == nil {
			found.paired[one.row], found.paired[next.row] = true, true
		}
	}
	// Where each row names both vessels of its job, wine in and wine out are different jobs.
	if r.from != nil && 3*found.whole < len(filter(slices.Collect(r.moves), func(m move) bool { return m.from >= 0 && m.to >= 0 })) {
		found = &jobs{paired: make([]bool, r.table.rows)}
	}
	a.jobs[r] = found
	return found
}

// group puts rows with one vessel together by a column. It also counts the groups that have both directions.
func group(halves []move, by *column) (j *jobs, mixed int) {
	type sides struct{ in, out float64 }
	sums := map[string]sides{}
	for _, m := range filter(halves, func(m move) bool { return !isNone(by.values[m.row]) }) {
		s := sums[by.values[m.row]]
		s.in, s.out = s.in+points(m.to >= 0, m.volume), s.out+points(m.from >= 0, m.volume)
		sums[by.values[m.row]] = s
	}
	isWhole := func(s sides) bool { return s.in > 0 && s.in <= 1.02*s.out && s.in >= (1-mostLost)*s.out }
	j = &jobs{paired: make([]bool, by.table.rows)}
	for _, s := range sums {
		mixed += int(points(s.in > 0 && s.out > 0, 1))
		j.whole += int(points(isWhole(s), 1))
	}
	for _, m := range halves {
		j.paired[m.row] = isWhole(sums[by.values[m.row]])
	}
	return j, mixed
}

// pointsBack reports whether a column may hold the key of an earlier row of its own table.
func pointsBack(c *column) bool {
	key := c.table.key
	if key == nil || c == key || c.typ != key.typ || c.target != nil && c.target != key || 2*c.given() > c.table.rows {
		return false
	}
	return c.all(func(value string) bool { return isNone(value) || key.counts[value] > 0 }) &&
		(c.given() > 0 || c.words.Has(vocabulary.Reversal) && !c.isTime())
}

// namedReverses returns the column that, by its name, holds the key of the row that is taken back.
func namedReverses(t *table) *column {
	return t.first(pointsBack, named(vocabulary.Reversal), func(c *column) bool { return c.target != nil || c.words.Has(vocabulary.Key) || !isFlag(c) })
}

// takenBack hides the rows of work that was taken back: both it and its counter-entry if one names the other, and else by a flag.
func (c *cellar) takenBack(l *log) (hidden []*condition) {
	reverses := namedReverses(l.table)
	if reverses == nil {
		return c.retired(l.columns(), lifecycle{gone: vocabulary.Reversal, goneAt: vocabulary.Reversal})
	}
	pair := whereSet(reverses).because(byCounterEntry)
	for _, key := range filter(reverses.distinct(), func(key string) bool { return !isNone(key) }) {
		pair.hits[l.table.key.row(key)] = true
	}
	return []*condition{pair}
}

// byCounterEntry marks a condition that is not written as a filter, since `reverses` does its work.
const byCounterEntry = "a later row takes it back"

// reversesOf returns the column that holds the key of the row that is taken back, or nil. Such rows undo each other.
func (a *account) reversesOf(r *reading) *column {
	if named := namedReverses(r.table); named != nil {
		return named
	}
	moves := map[int]move{}
	for m := range r.with(func(all *reading) { all.hidden = nil }).moves {
		moves[m.row] = m
	}
	return r.table.first(pointsBack, func(c *column) bool {
		undoing := 0
		for row, key := range c.values {
			counter, work := moves[row], moves[r.table.key.row(key)]
			opposite := counter.from == work.to && counter.to == work.from && counter.volume*work.volume > 0 ||
				counter.from == work.from && counter.to == work.to && counter.volume*work.volume < 0
			undoing += int(points(!isNone(key) && opposite && alike(math.Abs(counter.volume), math.Abs(work.volume)), 1))
		}
		return undoing > 0 && 3*undoing >= 2*c.given()
	})
}

// counters marks the rows that take another back.
func (r *reading) counters(reverses *column) []bool {
	if reverses == nil {
		return make([]bool, r.table.rows)
	}
	return whereSet(reverses).hits
}
