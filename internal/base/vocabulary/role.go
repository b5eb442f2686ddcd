package vocabulary

import (
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/measure"
	"github.com/cellarledger/cellarledger/internal/base/sheet"
)

// Role is what a column of a spreadsheet holds. Its text suits a message.
type Role string

// The roles. A column with none has the empty one.
const (
	RoleVessel      Role = "vessel"
	RoleVolume      Role = "volume"
	RoleLot         Role = "lot"
	RoleTemperature Role = "temperature"
	RoleUnit        Role = "unit"
	RoleClass       Role = "class"
	RoleCapacity    Role = "capacity"
	RoleAlcohol     Role = "alcohol"
	RoleVariety     Role = "variety"
	RoleVintage     Role = "vintage"
	RoleDip         Role = "dip height"
	RoleDate        Role = "date"
	RoleOperator    Role = "operator"
	RoleNote        Role = "note"
)

// Words that only headers need. They are no parts of compounds.
var (
	dipWords     = headerTerms(`dip dipstick height depth sounding  höhe füllhöhe peilung peilhöhe pegel  hauteur jauge  altura varilla  altezza asta`)
	dateWords    = headerTerms(`date time day when timestamp datetime  datum zeit zeitpunkt stichtag  jour heure  fecha hora  data ora`)
	ullageWords  = headerTerms(`ullage headspace free empty dry  frei leer  creux vide  vacío  vuoto  vazio`)
	counterWords = headerTerms(`counter taster initials  prüfer zähler erfasser`)
	fillerWords  = headerTerms(`of the in at on hand counted measured  der des im gezählt gemessen  de du la le en compté  del contado  di della  do`)
)

func headerTerms(list string) Words {
	v := Words{}
	for _, word := range Tokens(list) {
		v[fold.Word(word)] = true
	}
	return v
}

// RoleOf tells what a column holds from its whole header, unit and all. Several
// columns may have one role, as "Tank" and "Tank name" do: see [Plainness].
func RoleOf(header string) Role {
	name, unitName := sheet.SplitHeader(header)
	u, _ := measure.Parse(unitName)
	p := PhraseOf(name)
	// Compounds are taken apart, and the whole words count too.
	whole := Phrase{}
	for _, word := range Tokens(name) {
		whole = append(whole, fold.Word(word))
	}
	has := func(v ...Words) bool { return p.Has(v...) || whole.Has(v...) }
	_, litresInName := UnitIn(p)
	amount := u.Measures == measure.Volume || litresInName && len(name) > 1 || has(Volume, Amount)
	only := func(v ...Words) bool { return len(p) > 0 && len(p.Without(v...)) == 0 }
	switch {
	case has(Temperature) || u.Measures == measure.Temperature && (name == header || only(Lot, Vessel)) && len(unitName) > 1:
		return unless(has(Setpoint, Unit), RoleTemperature)
	case has(Alcohol) || u.Measures == measure.Share && name == header && len(unitName) > 1:
		return RoleAlcohol
	case has(Note):
		return RoleNote
	case has(dateWords) && u.Measures != measure.Volume:
		return RoleDate
	case Unit[fold.Word(header)] || has(Unit) && !has(OtherFigure) && u.Measures != measure.Volume:
		return RoleUnit
	case has(dipWords) && u.Measures != measure.Volume || u.Measures == measure.Length && (amount || name == header):
		return unless(has(ullageWords, Capacity) || has(Vessel) && !amount, RoleDip)
	case has(Capacity):
		return unless(has(Bottles, Lot, ullageWords) || u.Measures == measure.Length, RoleCapacity)
	case has(Vintage):
		return unless(has(Vessel), RoleVintage)
	case has(Variety):
		return unless(amount || u.Name != "", RoleVariety)
	case has(Person, counterWords):
		return RoleOperator
	case amount:
		return unless(has(OtherFigure, Loss, Bottles, ullageWords) || u.Name != "" && u.Measures != measure.Volume && (u.Measures != measure.Other || !has(Volume)), RoleVolume)
	case has(Class):
		return unless(has(Lot, Product), RoleClass)
	case has(OtherFigure, State, Place, Description) && !only(Place, Key, Code, Name):
		return ""
	case has(Lot, Product):
		return RoleLot
	case has(Vessel):
		return RoleVessel
	}
	return ""
}

func unless(ruledOut bool, role Role) Role {
	if ruledOut {
		return ""
	}
	return role
}

// Plainness ranks the headers of one role, the plainest highest: "Volume" is above
// "Volume last week", "Tank" above "Tank owner", and "Lot" above "Wine". Where two
// are level, a person must choose.
func Plainness(header string) int {
	name, _ := sheet.SplitHeader(header)
	rank := 0
	for _, word := range PhraseOf(name) {
		switch p := (Phrase{word}); {
		case p.Has(fillerWords, Current, Key, Code, Name):
		case p.Has(wineWords, Product):
			rank--
		case qualifiers[word] || !Dictionary[word] && !p.Has(dipWords, dateWords):
			rank -= 2
		}
	}
	return rank
}

// qualifiers are known words that make a header less plain, as in "Tank owner" or "Volume after".
var qualifiers = Union(Appellation, Colour, Owner, Bond, Group, Material, Supplies, Outside, Before, After, Reversal, Document)

// wineWords name a lot, or only what sort of wine it is.
var wineWords = headerTerms(`wine wein vin vino vinho`)

// SheetOptions returns the options by which package sheet knows a cellar's headers.
func SheetOptions() sheet.Options {
	return sheet.Options{
		// A header has no number in it, unlike the Tank 12 below it.
		Known: func(header string) bool {
			name, _ := sheet.SplitHeader(header)
			return !numbered().MatchString(name) && RoleOf(header) != ""
		},
		Label: func(header string) bool {
			switch RoleOf(header) {
			case RoleVessel, RoleLot, RoleClass, RoleVintage, RoleDate, RoleOperator, RoleNote:
				return true
			}
			return PhraseOf(header).Has(Key, Code, Name, Place)
		},
	}
}

var numbered = pattern(`\d$`)
