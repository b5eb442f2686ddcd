package vocabulary

import "github.com/cellarledger/cellarledger/internal/base/measure"

// units are those that a mapping can name, with the words that imply each in a name.
var units = []struct {
	name  string
	words Words
}{
	{"imp_gal", terms(`impgal imperial ukgal`)},
	{"gal", terms(`gal gallon gallonage usgal galón`)},
	{"hL", terms(`hl hlt hectolitre hectoliter hektoliter hectolitro ettolitro`)},
	{"mL", terms(`ml millilitre milliliter mililitro millilitro`)},
	{"L", terms(`l lt lts ltr litre liter litro litraje litragem`)},
}

// UnitIn returns the unit of volume that a name speaks of anywhere, as Literbestand does.
func UnitIn(p Phrase) (measure.Unit, bool) {
	for _, u := range units {
		if p.Has(u.words) {
			return measure.Parse(u.name)
		}
	}
	return measure.Unit{}, false
}
