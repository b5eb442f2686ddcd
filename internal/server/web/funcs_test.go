package web

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/units"
)

func TestABarrelShowsTenthsOfAGallon(t *testing.T) {
	for typed, want := range map[string]string{"59": "59", "59.5": "59.5", "59.7": "59.7", "0.5": "0.5", "1200.3": "1,200"} {
		volume, err := units.Gallons.Parse(typed)
		must(t, err)
		if got := rounded(units.Gallons, volume); got != want {
			t.Errorf("%s gal show as %s, want %s", typed, got, want)
		}
	}
}
