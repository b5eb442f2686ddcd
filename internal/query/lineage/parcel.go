package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// Two origins are no lot. The second is not valid UTF-8, as a lot's id always is.
const (
	unknownLot = ""
	tracesLot  = "\xff"
)

// unconfirmedMark follows the id of a lot, for wine that was found under its name and never
// received. It is not valid UTF-8 either.
const unconfirmedMark = "\xfe"

// lotOf returns the id in a part's lot, and whether that part is of unconfirmed origin.
func lotOf(marked string) (id string, unconfirmed bool) {
	return strings.CutSuffix(marked, unconfirmedMark)
}

// part is the wine of one original lot.
type part struct {
	lot    string
	volume ledger.Volume
}

// parcel is wine by original lot: positive parts, in the order of their ids.
// Parcels are shared, so nothing changes one in place.
type parcel []part

func single(lot string, volume ledger.Volume) parcel {
	if volume <= 0 {
		return nil
	}
	return parcel{{lot, volume}}
}

// gather makes one parcel of any number of parts.
func gather(parts []part) (whole parcel) {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.lot, b.lot) })
	for _, next := range parts {
		if last := len(whole) - 1; last >= 0 && whole[last].lot == next.lot {
			whole[last].volume += next.volume
		} else {
			whole = append(whole, next)
		}
	}
	return whole
}

// unconfirmed marks each lot as of unconfirmed origin. Wine without a lot stays unknown.
func (p parcel) unconfirmed() parcel {
	marked := slices.Clone(p)
	for i := range marked {
		if marked[i].lot != unknownLot {
			marked[i].lot += unconfirmedMark
		}
	}
	return gather(marked)
}

func (p parcel) total() (total ledger.Volume) {
	for _, part := range p {
		total += part.volume
	}
	return total
}

func (p parcel) of(lot string) ledger.Volume {
	if i, found := slices.BinarySearchFunc(p, lot, func(x part, lot string) int { return cmp.Compare(x.lot, lot) }); found {
		return p[i].volume
	}
	return 0
}

func (p parcel) plus(q parcel) parcel {
	if len(p) == 0 {
		return q
	}
	return p.merged(q, +1, len(p)+len(q))
}

// minus takes out q, which must be in p.
func (p parcel) minus(q parcel) parcel { return p.merged(q, -1, len(p)) }

// merged makes room for the most parts that the sum can have.
func (p parcel) merged(q parcel, sign ledger.Volume, most int) parcel {
	if len(q) == 0 {
		return p
	}
	sum := make(parcel, 0, most)
	for _, next := range q {
		next.volume *= sign
		for len(p) > 0 {
			order := strings.Compare(p[0].lot, next.lot)
			if order < 0 {
				sum, p = append(sum, p[0]), p[1:]
				continue
			}
			if order == 0 {
				next.volume, p = next.volume+p[0].volume, p[1:]
			}
			break
		}
		if next.volume != 0 {
			sum = append(sum, next)
		}
	}
	return append(sum, p...)
}

// scaled returns a volume of wine that is made up as p is. With no p to go by,
// its origin is unknown.
func (p parcel) scaled(volume ledger.Volume) parcel {
	if len(p) == 0 || volume == 0 {
		return single(unknownLot, volume)
	}
	divider, scaled := share.Divide(volume, p.total()), make(parcel, 0, len(p))
	for _, each := range p {
		if due := divider.Share(each.volume); due > 0 {
			scaled = append(scaled, part{each.lot, due})
		}
	}
	return scaled
}

// times returns p multiplied by some over whole, lot by lot. If p and some are
// both in whole, that is the wine which they have in common.
func (p parcel) times(some, whole parcel) (product parcel) {
	for _, each := range p {
		if of := whole.of(each.lot); of > 0 {
			divider := share.Divide(each.volume, of)
			if due := divider.Share(some.of(each.lot)); due > 0 {
				product = append(product, part{each.lot, due})
			}
		}
	}
	return product
}

// A state names its largest lots, and every other that is no mere trace. Without
// a bound, a solera would pass on drops of every lot that the cellar ever had.
const (
	namedLots  = 64
	traceBelow = 10_000 // one part in so many
)

// traces returns the parts that are too many and too small to go on naming.
func (p parcel) traces() (tiny parcel) {
	if len(p) <= namedLots+2 {
		return nil
	}
	volumes := make([]ledger.Volume, len(p))
	for i, part := range p {
		volumes[i] = part.volume
	}
	slices.Sort(volumes)
	largest, total := volumes[len(volumes)-namedLots-1], p.total()
	for _, x := range p {
		if x.volume <= min(largest, (total-1)/traceBelow) && x.lot != unknownLot && x.lot != tracesLot {
			tiny = append(tiny, x)
		}
	}
	return tiny
}
