package setup

import (
	"math"
)

// A reading is one way to read a log. It is never changed: a search makes new ones.
type reading struct {
	*log
	// off says that the table moves no wine after all.
	off bool
	// copied says that its work is in another log too.
	copied bool
	// forced says that a search has begun from this table, and may not drop it.
	forced bool
	shape
	quantity *quantity
	// scale takes the quantity to the terms of the volumes.
	scale float64
	// hidden rows do not count, still ones move nothing but their loss, and turned ones go the
	// other way than the shape says. With backwards it is all the others that do.
	hidden, still, turned []*condition
	backwards             bool

	sum *tally // made on first use
}

func (r *reading) with(change func(*reading)) *reading {
	next := *r
	next.sum = nil
	change(&next)
	return &next
}

// move is what a row did. A vessel is -1 where there is none.
type move struct {
	row, from, to int
	volume, loss  float64
	still         bool
}

// vessel returns the one that the wine left or, if there is none, entered.
func (m move) vessel() int {
	if m.from < 0 {
		return m.to
	}
	return m.from
}

// moves gives the rows that count.
func (r *reading) moves(yield func(move) bool) {
	hidden, still, turned := hit(r.hidden), hit(r.still), hit(r.turned)
	for row, volume := range r.quantity.volumes {
		if r.off || hidden != nil && hidden[row] {
			continue
		}
		m := move{row, r.from.vessel(row), r.to.vessel(row), volume * r.scale, r.quantity.losses[row] * r.scale, still != nil && still[row]}
		if r.backwards != (turned != nil && turned[row]) {
			m.from, m.to = m.to, m.from
		}
		if m.volume < 0 && (m.from < 0 || m.to < 0) {
			m.from, m.to, m.volume, m.loss = m.to, m.from, -m.volume, math.Abs(m.loss)
		}
		if !yield(m) {
			return
		}
	}
}

func (r *reading) tally(vessels int) tally {
	if r.sum != nil {
		return *r.sum
	}
	t := newTally(vessels)
	for m := range r.moves {
		if m.still {
			t.add(m.vessel(), -m.loss)
			continue
		}
		t.add(m.from, -m.volume-m.loss)
		t.add(m.to, m.volume)
	}
	r.sum = &t
	return t
}

func (r *reading) takesWineOut() bool {
	for m := range r.moves {
		if m.from >= 0 && !m.still && m.volume > 0 {
			return true
		}
	}
	return false
}

func sumOf(readings []*reading, vessels int) tally {
	sum := newTally(vessels)
	for _, r := range readings {
		if r.off {
			continue
		}
		t := r.tally(vessels)
		for v := range sum.net {
			sum.net[v] += t.net[v]
			sum.moved[v] += t.moved[v]
		}
	}
	return sum
}

// leg is an amount that left or entered a vessel, to the nearest hundredth.
type leg struct{ vessel, hundredths int }

func (r *reading) legs() map[leg]int {
	legs := map[leg]int{}
	for m := range r.moves {
		for _, vessel := range []int{m.from, m.to} {
			if vessel >= 0 && m.volume != 0 && !m.still {
				legs[leg{vessel, int(math.Round(100 * math.Abs(m.volume)))}]++
			}
		}
	}
	return legs
}

// isPlainWork reports whether a likely log has rows that move wine, and names their vessels itself or by their heading.
func (r *reading) isPlainWork() bool {
	return r.prior >= likelyLog && len(r.legs()) > 0 && !r.borrows(r.shape)
}
