package setup

import (
	"iter"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// steps gives the readings that differ from this one in a single choice. Start is the suggested one.
func (r *reading) steps(start *reading, size float64) (next []*reading) {
	step := func(change func(*reading)) { next = append(next, r.with(change)) }
	if r.off {
		return r.beginnings(r.quantities[:min(len(r.quantities), 3)], size)
	}
	for _, q := range filter(r.quantities, func(q *quantity) bool { return q != r.quantity }) {
		step(func(n *reading) { n.setQuantity(q, size) })
	}
	for _, s := range filter(r.shapes, func(s shape) bool { return s != r.shape }) {
		step(func(n *reading) { n.shape = s })
	}
	if r.from == nil {
		step(func(n *reading) { n.backwards = !n.backwards })
	}
	for _, code := range filter(r.codes, func(code *condition) bool { return r.code.counts[code.value] > 0 }) {
		step(func(n *reading) { n.still = toggled(n.still, code) })
		step(func(n *reading) { n.turned = toggled(n.turned, code) })
	}
	for _, k := range r.filters(start) {
		step(func(n *reading) { n.hidden = toggled(n.hidden, k) })
		if r.from == nil && k.value != "" && k.column.via == nil && (r.code == nil || len(k.column.counts) == 2) {
			step(func(n *reading) { n.turned = toggled(n.turned, k) })
		}
	}
	for _, factor := range []float64{1, 100, 0.01, 1000, 0.001, gallon, 1 / gallon} {
		step(func(n *reading) { n.scale = start.scale * factor })
	}
	if !r.forced {
		step(func(n *reading) { n.off = true })
	}
	return next
}

// beginnings returns the plain ways to read a table as a log.
func (r *reading) beginnings(quantities []*quantity, size float64) (all []*reading) {
	for _, s := range r.shapes {
		for _, q := range quantities {
			on := r.with(func(n *reading) { n.off, n.shape, n.backwards = false, s, false })
			on.setQuantity(q, size)
			if s != r.shape {
				on.turned = nil
			}
			all = append(all, on)
			if s.from == nil {
				all = append(all, on.with(func(n *reading) { n.backwards = true }))
			}
		}
	}
	return all
}

// filters returns the conditions by which rows may be hidden: the row's own and its heading's, but never the vessel or the wine.
func (r *reading) filters(start *reading) []*condition {
	return append(slices.Clone(start.hidden), filter(r.table.candidates(), func(k *condition) bool {
		c := k.column
		own := c.via == nil || c.via == r.heading
		return own && c != r.code && !r.uses(c) &&
			(c.target == nil || k.value == "" || !c.target.table.words.Has(vocabulary.Lot, vocabulary.Person, vocabulary.Outside))
	})...)
}

// departures counts how far a reading is from the suggested one.
func (r *reading) departures(start *reading) float64 {
	if r.off {
		return points(!start.off, 1.5)
	}
	unordered := !r.from.named(vocabulary.From, vocabulary.To) && !r.to.named(vocabulary.From, vocabulary.To)
	odd := filter(r.hidden, func(k *condition) bool { return k.why == "" && !k.column.isMark() })
	return points(start.off, 1) +
		points(r.shape != start.shape, 1-points(unordered, 0.7)) +
		points(r.quantity != start.quantity, max(0.2, min(1.2, (start.quantity.prior-r.quantity.prior)/2))) +
		points(!alike(r.scale, start.scale) && r.quantity.size == start.quantity.size, 1.5) +
		points(r.backwards != start.backwards, 0.7) +
		float64(differing(r.hidden, start.hidden)+len(odd)) + 0.9*float64(differing(r.still, start.still)) + 0.7*float64(differing(r.turned, start.turned))
}

// readLogs returns the readings that best meet a goal, and how far they are from those that
// were suggested. Where the goal may be in another unit than the logs, the scales are those to try.
func (c *cellar) readLogs(start []*reading, size float64, fitOf func(tally) fit, scales ...float64) ([]*reading, float64) {
	work := len(c.names) * (1 + len(start))
	for _, r := range start {
		work = max(work, 3*r.table.rows)
	}
	s := &search[[]*reading]{
		start: start, tries: triesFor(work),
		fit: func(readings []*reading) fit { return fitOf(sumOf(readings, len(c.names))) },
		departures: func(readings []*reading) (n float64) {
			for i, r := range readings {
				n += r.departures(start[i])
			}
			return n
		},
		steps: func(readings []*reading) iter.Seq[[]*reading] {
			return func(yield func([]*reading) bool) {
				for i, r := range readings {
					for _, next := range r.steps(start[i], size) {
						if !yield(replaced(readings, i, next)) {
							return
						}
					}
				}
			}
		},
	}
	found := s.run(otherStarts(s, size, append([]float64{1}, scales...)))
	// Enough liberties make any few figures come out.
	if f := s.fit(found); !f.bearsOut() || s.departures(found) > 2*float64(f.filled) {
		return start, 0
	}
	return withoutIdle(found, s.fit), s.departures(found)
}

// withoutIdle turns off the tables whose rows add nothing to a fit, the least likely first. One with no rows yet may stay.
func withoutIdle(readings []*reading, fitOf func([]*reading) fit) []*reading {
	for i, r := range slices.Backward(readings) {
		if r.off || r.table.rows == 0 && r.quantity.figure != nil {
			continue
		}
		fewer := replaced(readings, i, r.with(func(n *reading) { n.off = true }))
		if with, without := fitOf(readings), fitOf(fewer); without.hits >= with.hits && without.distance <= with.distance+tiny && !r.isPlainWork() {
			readings = fewer
		}
	}
	return readings
}

// withoutCopies turns off the tables whose work a longer log has too, as a journal has each receipt.
func withoutCopies(given []*reading) []*reading {
	readings, legs := given, collect(given, (*reading).legs)
	for i, r := range given {
		copied := func(journal *reading) bool {
			other := legs[slices.Index(given, journal)]
			own, shared, all := 0, 0, 0
			for l, n := range legs[i] {
				own, shared = own+n, shared+min(n, other[l])
			}
			for _, n := range other {
				all += n
			}
			return shared > 0 && all > own && (own >= 2 && 5*shared >= 4*own || isSigned(journal.quantity.volumes) && 3*shared >= own)
		}
		if slices.ContainsFunc(given, copied) {
			readings = replaced(readings, i, r.with(func(n *reading) { n.off, n.copied = true, true }))
		}
	}
	return readings
}

// otherStarts gives the suggested readings in other units, and then each table in the plain ways that come closest.
func otherStarts(s *search[[]*reading], size float64, scales []float64) iter.Seq[[]*reading] {
	rescaled := func(r *reading, factor float64) *reading { return r.with(func(n *reading) { n.scale *= factor }) }
	return func(yield func([]*reading) bool) {
		for _, factor := range scales[1:] {
			if !yield(collect(s.start, func(r *reading) *reading { return rescaled(r, factor) })) {
				return
			}
		}
		for i, r := range s.start {
			var starts [][]*reading
			for _, on := range r.beginnings(r.quantities[:min(len(r.quantities), 12)], size) {
				for _, factor := range scales[:min(len(scales), max(0, s.tries))] {
					on.forced = true
					starts, s.tries = append(starts, replaced(s.start, i, rescaled(on, factor))), s.tries-1
				}
			}
			promise := func(start []*reading) float64 { return s.fit(start).hits + 1/(2+s.fit(start).distance) }
			for _, start := range top(3, starts, promise) {
				if !yield(start) {
					return
				}
			}
		}
	}
}
