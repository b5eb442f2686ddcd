package limits

import "strings"

// Default returns the built-in table. The caller may change it.
func Default() Table {
	var (
		claims    = Citation{"27 CFR 24.266", 2006}
		germany   = Citation{"German rules, from a secondary source", 2010}
		france    = Citation{"decree 2001-649, from a secondary source", 2001}
		secondary = Citation{Source: "a secondary source"}
		form      = Citation{Source: "TTB Form 5120.17, the edition that expires on 2027-04-30"}
	)
	return Table{
		WoodClasses: []string{"barrel", "barrique", "barrica", "cask", "puncheon", "hogshead", "foudre", "fût", "tonneau", "botte", "fass", "holz", "oak", "wood"},
		Ceilings: []Ceiling{
			{"us", Overall, "", 0.03, Year, claims},
			{"us", Winemaking, "", 0.06, "", claims},
			{"de", Storage, Wood, 0.004, Month, germany},
			{"de", Storage, Tank, 0.0005, Month, germany},
			{"de", Winemaking, "", 0.08, "", germany},
			{"de", Bottling, "", 0.05, "", germany},
			{"fr", Storage, Wood, 0.045, Year, france},
			{"fr", Storage, Tank, 0.007, Year, france},
			{"fr", Winemaking, "", 0.015, "", france},
			{"fr", Bottling, "", 0.007, "", france},
		},
		Labels: []Label{
			{"us", Variety, 0.75, Citation{Source: "27 CFR 4.23"}},
			{"us", Area, 0.85, secondary},
			{"us", Vintage, 0.85, secondary},
			{"us", VintageWithArea, 0.95, secondary},
			{"eu", Variety, 0.85, secondary},
			{"eu", Area, 0.85, secondary},
			{"eu", Vintage, 0.85, secondary},
			{"au", Variety, 0.85, secondary},
			{"au", Area, 0.85, secondary},
			{"au", Vintage, 0.85, secondary},
		},
		TaxClasses: []TaxClass{
			{"table", 16, form},
			{"dessert", 21, form},
			{"strong", 24, form},
			{"carbonated", 0, form},
			{"sparkling", 0, form},
			{"cider", 0, form},
		},
	}
}

// memberStates are those of the European Union, by their ISO codes.
var memberStates = strings.Fields("at be bg cy cz de dk ee es fi fr gr hr hu ie it lt lu lv mt nl pl pt ro se si sk")
