package projection

import (
	"cmp"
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
	var x, y []change
	switch half := len(lists) / 2; len(lists) {
	case 0:
	case 1:
		x = lists[0]
	case 2:
		x, y = lists[0], lists[1]
	default:
		x, y = total(lists[:half]...), total(lists[half:]...)
	}
	sums := make([]change, 0, len(x)+len(y))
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
