package share

import (
	"slices"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

type volumes = []ledger.Volume

func TestThePartsAddUpToTheMillilitre(t *testing.T) {
	for _, c := range []struct {
		amount        ledger.Volume
		weights, want volumes
	}{
		{100, volumes{1, 1, 1}, volumes{33, 34, 33}},
		{1, volumes{5, 0, 5}, volumes{1, 0, 0}},
		{ledger.MaxVolume, volumes{ledger.MaxVolume, 0}, volumes{ledger.MaxVolume, 0}},
		{-100, volumes{1, 1, 1}, volumes{-33, -34, -33}},
		{10, volumes{3, -1}, volumes{15, -5}},
	} {
		if got := Out(c.amount, c.weights); !slices.Equal(got, c.want) {
			t.Errorf("%d by %d is %d, want %d", c.amount, c.weights, got, c.want)
		}
		if c.amount < 0 || slices.Min(c.weights) < 0 {
			continue
		}
		var whole ledger.Volume
		for _, weight := range c.weights {
			whole += weight
		}
		divider := Divide(c.amount, whole)
		for i, weight := range c.weights {
			if got := divider.Share(weight); got != c.want[i] {
				t.Errorf("a divider gives %d as part %d of %d by %d, want %d", got, i, c.amount, c.weights, c.want[i])
			}
		}
	}
}
