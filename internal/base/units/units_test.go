package units

import (
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestEachUnitHasItsSize(t *testing.T) {
	for name, want := range map[string]ledger.Volume{
		"L": 1_000_000, "hL": 100_000_000, "mL": 1000, "m³": 1_000_000_000,
		"gal": 3_785_412, "imp_gal": 4_546_090, "bbl": 117_347_765, "fl oz": 29_574,
	} {
		u, err := Named(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := u.Volume("1000"); err != nil || got != want || u.Name != name || u.Figure(got) != "1000" {
			t.Errorf("1000 %s are %d mL (%v), and come back as %s %s; want %d mL", name, got, err, u.Figure(got), u.Name, want)
		}
	}
}
