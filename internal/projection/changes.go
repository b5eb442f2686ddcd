package projection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/ledger"
)

type holding struct{ vesselID, lotID string }

func (h holding) compare(other holding) int {
	if order := strings.Compare(h.vesselID, other.vesselID); order != 0 {
		return order
	}
	return strings.Compare(h.lotID, other.lotID)
}

func holdingOf(p *ledger.Posting) holding { return holding{p.VesselID, cmp.Or(p.LotID, p.Lot)} }

// change is what an event did to a holding. In a sum of changes, seq and clock are 0.
type change struct {
	holding
	ml  int64
	seq int64
	// clock is the event time, in microseconds after the day began.
	clock int64
}

// pack gives changes the form in which snapshots are stored.
func pack(changes []change) []byte {
	packed := make(packer, 0, 40*len(changes))
	for _, c := range changes {
		packed = packed.text(c.vesselID).text(c.lotID).number(c.ml).number(c.seq).number(c.clock)
	}
	return packed
}

func unpack(packed []byte) ([]change, error) {
	u, changes := newUnpacker(packed), make([]change, 0, len(packed)/24)
	for u.more() {
		changes = append(changes, change{holding{u.text(), u.text()}, u.number(), u.number(), u.number()})
	}
	return changes, u.err
}

// total adds up lists that are each in the order of their holdings. It gives one
// change a holding, in that order, and none that is zero.
func total(lists ...[]change) []change {
	size := 0
	for _, list := range lists {
		size += len(list)
	}
	// Each round merges pairs of lists, into the buffer that the last round did not use.
	var buffers [2][]change
	for round := 0; round == 0 || len(lists) > 1; round++ {
		sums, merged := slices.Grow(buffers[round%2][:0], size), [][]change(nil)
		for pair := range slices.Chunk(lists, 2) {
			start := len(sums)
			if len(pair) == 1 {
				sums = merge(sums, pair[0], nil)
			} else {
				sums = merge(sums, pair[0], pair[1])
			}
			merged = append(merged, sums[start:])
		}
		buffers[round%2], lists, size = sums, merged, len(sums)
	}
	return append(lists, nil)[0]
}

// merge appends the sum of two lists to sums.
func merge(sums, x, y []change) []change {
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].compare(x[0].holding) < 0 {
			x, y = y, x
		}
		sum := change{holding: x[0].holding}
		for ; len(x) > 0 && x[0].holding == sum.holding; x = x[1:] {
			sum.ml += x[0].ml
		}
		for ; len(y) > 0 && y[0].holding == sum.holding; y = y[1:] {
			sum.ml += y[0].ml
		}
		if sum.ml != 0 {
			sums = append(sums, sum)
		}
	}
	return sums
}
