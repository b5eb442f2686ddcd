package config_test

import (
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/limits"
	"github.com/cellarledger/cellarledger/internal/config"
)

func TestLimitsOverrideOnlyWhatTheyName(t *testing.T) {
	c, err := config.Parse("cellar.yaml", []byte(`
site: a
limits:
  jurisdiction: DE
  wood: [Stück]
  losses: [{stage: storage, material: wood, share: 0.3%, per: month, year: 2026}]
  labels: [{claim: vintage, share: 90%, source: our buyer}]
  tax_classes: {table: 14%}
`))
	if err != nil {
		t.Fatal(err)
	}
	table := c.Limits
	wood, _ := table.Ceiling(table.Jurisdiction, limits.Storage, table.Material("Halbstück"))
	tank, _ := table.Ceiling(table.Jurisdiction, limits.Storage, table.Material("barrel"))
	bottling, _ := table.Ceiling(table.Jurisdiction, limits.Bottling, limits.Wood)
	if wood.Share != 0.003 || wood.Citation != (limits.Citation{Source: "cellar.yaml", Year: 2026}) || tank.Share != 0.0005 || bottling.Share != 0.05 {
		t.Errorf("the ceilings are %+v, %+v and %+v", wood, tank, bottling)
	}
	vintage, _ := table.Label("de", limits.Vintage)
	variety, _ := table.Label("de", limits.Variety)
	if vintage.Share != 0.9 || vintage.Source != "our buyer" || variety.Share != 0.85 {
		t.Errorf("the labels are %+v and %+v", vintage, variety)
	}
	if table.TaxClasses[0].UpTo != 14 || limits.Default().TaxClasses[0].UpTo != 16 {
		t.Errorf("the tax classes are %+v", table.TaxClasses)
	}
}

func TestMistakesInLimits(t *testing.T) {
	for text, want := range map[string]string{
		"{jurisdiction: germany}":                                     "choose from au, de, eu, fr, us",
		"{labels: [{claim: area, share: 1%}]}":                        "jurisdiction is missing",
		"{jurisdiction: de, losses: [{stage: storage, share: 1%}]}":   "per: month",
		"{jurisdiction: de, losses: [{stage: botling, share: 1%}]}":   `did you mean "bottling"`,
		"{jurisdiction: de, losses: [{stage: bottling, share: 0.5}]}": "not a percentage",
		"{tax_classes: {table: 22%}}":                                 "dessert ends at 21%",
	} {
		if _, err := config.Parse("cellar.yaml", []byte("site: a\nlimits: "+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
