package share

import (
	"math/bits"

	"github.com/cellarledger/cellarledger/ledger"
)

// Divider divides a volume in proportion to weights that come one by one. It
// rounds their running sum, so the shares add up exactly and each is within a
// millilitre. While the volume is at most the whole, no share exceeds its weight.
type Divider struct {
	volume, whole  ledger.Volume
	weighed, given ledger.Volume
	// half is added before dividing: half of whole to round to the nearest, and else nothing.
	half ledger.Volume
}

// Divide starts to divide a volume among weights that add up to whole. None of
// them may be negative.
func Divide(volume, whole ledger.Volume) Divider {
	return Divider{volume: volume, whole: whole, half: whole / 2}
}

// DivideDown is like [Divide], but rounds the running sum down. The worksheets do
// so, and what was filed must come out the same again.
func DivideDown(volume, whole ledger.Volume) Divider { return Divider{volume: volume, whole: whole} }

// Share returns the share of the next weight.
func (d *Divider) Share(weight ledger.Volume) ledger.Volume {
	if weight == 0 {
		return 0
	}
	d.weighed += weight
	high, low := bits.Mul64(uint64(d.volume), uint64(d.weighed))
	low, carry := bits.Add64(low, uint64(d.half), 0)
	due, _ := bits.Div64(high+carry, low, uint64(d.whole))
	part := ledger.Volume(due) - d.given
	d.given += part
	return part
}
