package setup

import (
	"cmp"
	"math"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// room is what the vessels take, as far as the app says.
type room struct {
	// columns has the capacity of each list that has one, and sizes the litres of its unit, or 0 for the volumes' own.
	columns map[*vesselList]*column
	sizes   map[*vesselList]float64
	// of has each vessel's capacity in the volumes' terms, or 0.
	of []float64
	// Of the vessels that have wine, over have far more than they take, and below less than nothing.
	filled, over, below int
	// fullest is the share of its capacity that the fullest has, among those that are not over.
	fullest float64
}

// farOver is the share of its capacity above which a vessel is not just brim-full.
const farOver = 1.25

// roomFor finds the capacities: by name, or as the figures that some volumes come close to and hardly ever pass.
func (c *cellar) roomFor(volumes []float64, size float64, taken []*column) room {
	r := room{columns: map[*vesselList]*column{}, sizes: map[*vesselList]float64{}, of: make([]float64, len(volumes))}
	for _, l := range filter(c.lists, func(l *vesselList) bool { return l.table != nil }) {
		held := volumes[l.first : l.first+l.table.rows]
		capacity := namedCapacity(l.table)
		if capacity == nil || slices.Contains(taken, capacity) {
			capacity = best(l.table.where(func(k *column) bool { return k.isFigure() && !slices.Contains(taken, k) }), func(k *column) float64 {
				return boundScore(k, held, scaleOf(k, size, held))
			})
		}
		if capacity == nil {
			continue
		}
		figures, scale := capacity.numbers(), scaleOf(capacity, size, held)
		if units := c.unitsAmong(l.table.columns, capacity); units != nil {
			figures, scale = units.inLitres(figures), 1
		}
		r.columns[l], r.sizes[l] = capacity, scale
		for row, figure := range figures {
			r.of[l.first+row] = figure * scale
		}
	}
	r.hold(volumes)
	return r
}

func (r *room) hold(volumes []float64) {
	r.filled, r.over, r.below, r.fullest = 0, 0, 0, 0
	for v, volume := range volumes {
		switch {
		case math.Abs(volume) < 0.01:
			continue
		case volume < 0:
			r.below++
		case r.of[v] <= 0:
		case volume > farOver*r.of[v]:
			r.over++
		default:
			r.fullest = max(r.fullest, volume/r.of[v])
		}
		r.filled++
	}
}

// scaleOf returns what takes a capacity to the terms of some volumes, whose unit has a size or is not known.
func scaleOf(capacity *column, size float64, held []float64) float64 {
	own := sizeIn(capacity.words)
	if own > 0 && size > 0 {
		return own
	}
	var shares []float64
	for row, figure := range capacity.numbers() {
		if figure > 0 && held[row] > 0 {
			shares = append(shares, held[row]/figure)
		}
	}
	// Only a whole cellar that is a hundred times off shows another unit. One vessel is a slip.
	usual := cmp.Or(size, 1)
	for _, scale := range []float64{usual, 1, 100 * usual, usual / 100, 1000 * usual, usual / 1000} {
		if share := median(shares) / scale; len(shares) < 3 && size == 0 || share > 0.05 && share <= farOver {
			return scale
		}
	}
	return usual
}

func boundScore(capacity *column, held []float64, scale float64) float64 {
	if capacity.words.Has(vocabulary.OtherFigure, vocabulary.Current, vocabulary.Temperature, vocabulary.Vintage) || isYears(capacity) {
		return 0
	}
	if sizeIn(capacity.words) == 0 && !looksLikeSizes(capacity) && !soundsLikeVolume(capacity) {
		return 0
	}
	within, over, roomy, fullest := 0, 0, false, 0.0
	for row, figure := range capacity.numbers() {
		figure *= scale
		roomy = roomy || figure > held[row]+tiny
		switch {
		case held[row] <= 0 || capacity.values[row] == "":
		case held[row] > 1.02*figure:
			over++
		default:
			within, fullest = within+1, max(fullest, held[row]/figure)
		}
	}
	// A copy of the volumes is empty where they are, and a capacity never is.
	if within <= 4*over || !roomy || fullest < 0.4 || capacity.counts["0"] > 0 && !looksLikeSizes(capacity) {
		return 0
	}
	return 2 + fullest -
		points(over > 0, 1) -
		points(capacity.counts["0"] > 0, 1) +
		points(looksLikeSizes(capacity), 1) +
		points(soundsLikeVolume(capacity), 1)
}

// score is what the capacities say of the volumes.
func (r room) score() float64 {
	return points(r.fullest >= 0.3, 2) -
		points(r.fullest > 0 && r.fullest < 0.05, 3) - 5*ratio(r.over+r.below, r.filled) -
		points(r.filled == 0, 2)
}

// fit holds a log's sum against nothing but the capacities. A vessel that ends exactly empty is the best evidence there.
func (r room) fit(t tally) (f fit) {
	for v, volume := range t.net {
		if t.moved[v] < tiny {
			continue
		}
		excess := max(0, -volume)
		if r.of[v] > 0 {
			excess = max(excess, volume-1.02*r.of[v])
		}
		f.vessels++
		f.distance += excess
		if excess < 0.01 {
			f.exact, f.filled, f.hits = f.exact+1, f.filled+int(points(volume >= 0.01, 1)), f.hits+0.6+points(volume < 0.01, 0.2)
		}
	}
	return f
}
