package projection

import (
	"cmp"
	"encoding/binary"
	"fmt"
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

// pack gives changes the form in which snapshots are stored: the two ids, each
// after its length, then ml, seq and clock. All numbers are varints.
func pack(changes []change) []byte {
	packed := make([]byte, 0, 40*len(changes))
	for _, c := range changes {
		packed = append(binary.AppendVarint(packed, int64(len(c.vesselID))), c.vesselID...)
		packed = append(binary.AppendVarint(packed, int64(len(c.lotID))), c.lotID...)
		packed = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(packed, c.ml), c.seq), c.clock)
	}
	return packed
}

func unpack(packed []byte) ([]change, error) {
	// The ids are slices of one string, which saves two allocations a change.
	all, at, sound := string(packed), 0, true
	number := func() int64 {
		n, size := binary.Varint(packed[at:])
		at, sound = at+max(size, 0), sound && size > 0
		return n
	}
	text := func() string {
		size := number()
		if sound = sound && size >= 0 && size <= int64(len(all)-at); !sound {
			return ""
		}
		at += int(size)
		return all[at-int(size) : at]
	}
	changes := make([]change, 0, len(packed)/24)
	for sound && at < len(packed) {
		changes = append(changes, change{holding{text(), text()}, number(), number(), number()})
	}
	if !sound {
		return nil, fmt.Errorf("%w: a snapshot cannot be read", errDamaged)
	}
	return changes, nil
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
