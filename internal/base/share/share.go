// Package share has the roundings of volumes: it scales them, and divides them so that
// the parts add up to the millilitre.
package share

import (
	"math"

	"github.com/cellarledger/cellarledger/ledger"
)

// Out divides an amount in proportion to weights, which must not sum to zero.
// Unlike a [Divider] it takes negative ones, as a vessel's holdings can be. It decides
// what is booked, so its rounding must stay: a replay has to give the same events.
func Out(amount ledger.Volume, weights []ledger.Volume) []ledger.Volume {
	var weighed, given ledger.Volume
	whole := Sum(weights)
	parts := make([]ledger.Volume, len(weights))
	for i, weight := range weights {
		weighed += weight
		upTo := amount
		if weighed != whole {
			upTo = ledger.Volume(math.Round(float64(weighed) * (float64(amount) / float64(whole))))
		}
		parts[i], given = upTo-given, upTo
	}
	return parts
}

// Sum adds volumes up.
func Sum(volumes []ledger.Volume) (total ledger.Volume) {
	for _, volume := range volumes {
		total += volume
	}
	return total
}

// Hair is the most by which two figures differ and are still equal: apps round when they convert units.
const Hair ledger.Volume = 2

// Gauge is how well tanks are gauged, as a share of what they hold.
const Gauge = 0.004

// In a small vessel a dip may be out by more: by BarrelGauge of what it holds, up to a Bucketful.
const (
	BarrelGauge = 0.03
	Bucketful   = 20 * ledger.Litre
)

// Scale multiplies a volume, to the nearest millilitre.
func Scale(volume ledger.Volume, by float64) ledger.Volume {
	if by == 1 {
		return volume
	}
	return ledger.Volume(math.Round(float64(volume) * by))
}
