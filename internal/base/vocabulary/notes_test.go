package vocabulary

import "testing"

func TestNotesThatOnlyNameAnAdjust(t *testing.T) {
	for _, note := range []string{
		"DIP", " dip. ", "Tank dip 3", "ADJ", "Stock take", "manual adjustment", "Inventur", "Bestandskorrektur", "Peilung",
		"Correction de volume", "jaugeage", "ajuste de volumen", "rettifica", "leltár", "Корректировка", "DIP2",
		"stock-take January 2026", "Year-end count", "Q1 inventory", "dip on 31st Oct", "Inventur zum Jahresende", "inventaire fin août", "dip T12", "dip B-017",
	} {
		if !OnlyNamesAnAdjust(note) {
			t.Errorf("%q counts as an explanation", note)
		}
	}
	for _, note := range []string{
		"", "4711", "tank", "leak", "dip after the leak", "leak correction", "dipstick bent", "Korrektur wegen Leck", "evaporation",
		"January", "dip: January frost", "H2O adj", "SO2 correction",
	} {
		if OnlyNamesAnAdjust(note) {
			t.Errorf("%q counts as the mere name of an adjust", note)
		}
	}
}
