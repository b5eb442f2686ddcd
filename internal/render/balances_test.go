package render_test

import (
	"encoding/json"
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/balances"
	"github.com/cellarledger/cellarledger/internal/render"
)

func TestAnyNameSurvivesTheJSONOfABalance(t *testing.T) {
	for _, name := range []string{"", "T1 <&>", `6" hose`, `a\b`, "two\nlines", "Füder\u2028"} {
		book := balances.Book{Vessel: projection.Vessel{Name: name, Removed: true}, Holdings: []projection.Holding{{Lot: name}, {}}}
		line := printed(t, render.JSON, func(o render.Output) error {
			o.Unit = units.Hectolitres
			return o.Balances([]balances.Book{book})
		})
		var got struct {
			Vessel  string
			Removed bool
			Lots    []struct{ Lot string }
		}
		if err := json.Unmarshal([]byte(line), &got); err != nil || got.Vessel != name || !got.Removed || len(got.Lots) != 2 || got.Lots[0].Lot != name {
			t.Errorf("%q gives %s: %v", name, line, err)
		}
	}
}
