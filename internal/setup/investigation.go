package setup

import (
	"context"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// investigation is the search for one app's mapping.
type investigation struct {
	*App
	*interview
	stock        *Stock
	timezone     string
	vesselScores map[*table]float64
}

// mostReplayed is how many accounts of each cellar have their logs added up.
const mostReplayed = 5

// accounts returns the ways in which the app may keep its wine, the best first.
func (in *investigation) accounts(ctx context.Context) (all []*account) {
	in.findReferences(ctx)
	in.deepen(ctx, in.nearVessels())
	clear(in.vesselScores)
	for _, c := range in.cellars() {
		c.logs = c.findLogs()
		for _, a := range top(mostReplayed, c.stockings(), (*account).score) {
			// Not even a perfect replay would put it ahead.
			if leader := firstOf(top(1, all, (*account).score)); leader == nil || a.score()+replayWeight >= leader.score() {
				a.replay()
			}
			all = append(all, a)
		}
		if a := c.summed(); a != nil {
			all = append(all, a)
		}
	}
	return top(len(all), filter(all, (*account).isPlausible), (*account).score)
}

// nearVessels returns the tables that may list vessels, those that refer to them, and what leads to or from those.
func (in *investigation) nearVessels() (near []*table) {
	for _, c := range in.cellars() {
		near = append(near, c.tables()...)
		for _, l := range c.lists {
			near = append(near, collect(l.holders, func(holder *column) *table { return holder.table })...)
		}
	}
	for range 2 {
		for _, t := range near {
			referring := collect(t.referrers, func(c *column) *table { return c.table })
			near = append(near, filter(referring, func(t *table) bool { return t.first((*column).isFigure) != nil })...)
			near = append(near, collect(t.where(canLookUp), func(c *column) *table { return c.target.table })...)
		}
		near = filter(in.tables, func(t *table) bool { return slices.Contains(near, t) })
	}
	return top(len(near), near, func(t *table) float64 {
		return in.vesselScore(t) +
			points(t.words.Has(vocabulary.Hold, vocabulary.Lot, vocabulary.Log), 4) +
			points(t.first(isVolume) != nil, 2)
	})
}

// stockings returns an account for each store, and one for the best together with those that hold the rest of the wine.
func (c *cellar) stockings() []*account {
	single := top(mostStores, collect(c.stores(), func(s *store) *account { return c.stocking(s) }), (*account).score)
	all := single
	for _, a := range filter(single[:min(len(single), 3)], func(a *account) bool { return a.prior >= 3.5 || a.reported.exact > 0 }) {
		whole := a
		for _, other := range single {
			if more := c.stocking(append(slices.Clone(whole.stores), other.stores...)...); whole.isCompletedBy(other, more) {
				whole = more
			}
		}
		if whole != a && !slices.ContainsFunc(all, func(known *account) bool { return differing(known.columns(), whole.columns()) == 0 }) {
			all = append(all, whole)
		}
		// Tanks are not the whole cellar where barrels keep their wine in a column of the same name.
		if slices.ContainsFunc(whole.stores[1:], func(s *store) bool { return s.volume.name == a.stores[0].volume.name && a.listed(s.rows) != nil }) {
			all = filter(all, func(b *account) bool { return b != a })
		}
	}
	return all
}

// isCompletedBy reports whether another account has wine that this one lacks, and no copy of its own.
func (a *account) isCompletedBy(other, together *account) bool {
	s := other.stores[0]
	if slices.ContainsFunc(a.stores, func(own *store) bool { return own.rows == s.rows || own.volume.origin == s.volume.origin }) {
		return false
	}
	if together.reported.exact != a.reported.exact {
		return together.reported.exact > max(a.reported.exact, other.reported.exact) &&
			(s.prior > 0 || together.reported.exact > a.reported.exact+1)
	}
	for v, volume := range other.volumes {
		if volume != 0 && a.volumes[v] != 0 {
			return false
		}
	}
	furtherList := slices.ContainsFunc(s.spot.choices, func(ch choice) bool { return !a.fills(ch.list) })
	wholeReport := a.stocked != nil && 2*a.reported.exact > a.room.filled
	fits := other.room.over+other.room.below == 0 && other.room.score() >= 0
	return s.prior >= 3.5 && furtherList || s.prior >= 4 && fits && !wholeReport
}

// summed returns the account of an app that stores no volumes, or nil if it has no log.
func (c *cellar) summed() *account {
	a := &account{cellar: c, factor: 1, jobs: map[*reading]*jobs{}}
	logs := filter(c.logs, func(l *log) bool { return l.quantities[0].figure != nil })
	ofWine := slices.ContainsFunc(logs, func(l *log) bool { return l.prior >= likelyLog && !l.quantities[0].units.mixed() })
	if len(logs) == 0 {
		return nil
	}
	size := best(logs, func(l *log) float64 { return l.prior + 100 }).quantities[0].size
	start := collect(logs, func(l *log) *reading {
		r := c.suggested(l, size)
		r.off = r.off || ofWine && r.quantity.units.mixed()
		return r
	})
	// With nothing else to go by, the likeliest table is the log.
	if c.stocked == nil && !slices.ContainsFunc(start, func(r *reading) bool { return !r.off }) {
		start[0].off = false
	}
	start = withoutCopies(start)
	a.readings, a.sized = start, size > 0
	a.addUp()
	if c.stocked != nil {
		a.readings, a.departures = c.readLogs(start, size, c.stocked.fit, 100, gallon, 0.001)
	} else {
		a.readings, a.departures = c.readLogs(start, size, a.room.fit)
	}
	a.addUp()
	if len(a.read()) == 0 || slices.ContainsFunc(a.read(), func(r *reading) bool { return r.quantity.figure == nil }) {
		return nil
	}
	if a.meetsReport() && !c.stock.Unitless {
		a.sized, a.whySize = true, "so it gives the figures of "+c.stock.File
	}
	a.prior = min(3.5, a.read()[0].prior) - points(a.read()[0].table.rows == 0, 2)
	return a
}
