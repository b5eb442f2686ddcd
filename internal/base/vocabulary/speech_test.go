package vocabulary

import (
	"fmt"
	"slices"
	"testing"
)

func TestEveryLanguageIsWhole(t *testing.T) {
	names := func(ideas []idea) (all []string) {
		for _, i := range ideas {
			if len(i.stems) > 0 && i.name != unclear {
				all = append(all, i.name)
			}
		}
		return all
	}
	var things []string
	for _, l := range languages() {
		if got, want := names(l.works), names(english().works); !slices.Equal(got, want) {
			t.Errorf("%s has the works %v, want %v", l.code, got, want)
		}
		if slices.Contains([]string{"en", "de", "fr", "es", "it", "pt"}, l.code) {
			continue
		}
		if things == nil {
			things = names(l.names)
		}
		if got := names(l.names); len(got) == 0 || !slices.Equal(got, things) {
			t.Errorf("%s names %v, want %v", l.code, got, things)
		}
	}
	for _, word := range things {
		if !englishWords[word] {
			t.Errorf("%s is no English word of the dictionary", word)
		}
	}
}

func TestAWordMeansWhatItDoesInTheAppsLanguage(t *testing.T) {
	french := Hear([]string{"cuve", "soutirage", "ouillage", "sortie"})
	plain := Hear([]string{"tanks", "capacity", "racking"})
	czech := Hear([]string{"nadoby", "objem", "mnozstvi", "pohyby"})
	for _, c := range []struct {
		speech      Speech
		label, want string
	}{
		{french, "consume", "[loss]"}, {plain, "consume", "[]"}, {french, "OUIL", "[top]"}, {french, "Mise en bouteille", "[bottle]"},
		{plain, "XFER", "[transfer]"}, {plain, "rack_off_lees", "[rack loss]"}, {plain, "PUMP_OVER", "[transfer ignore]"}, {plain, "7", "[]"},
		{plain, "Fassweinverkauf", "[dispatch]"}, {plain, "vullen", "[]"}, {czech, "Prodej sudového vína", "[dispatch]"}, {plain, "Εμφιάλωση", "[bottle]"},
	} {
		if got := fmt.Sprint(c.speech.WorksIn(c.label)); got != c.want {
			t.Errorf("%s is %s, want %s", c.label, got, c.want)
		}
	}
	if !czech.PhraseOf("cil_nadoba_id").Has(To) || plain.PhraseOf("cil_nadoba_id").Has(To, Vessel) {
		t.Error("Czech names are not understood in a Czech app, or are in an English one")
	}
	if !french.Foreign || !czech.Foreign || plain.Foreign {
		t.Errorf("foreign are French %t, Czech %t and English %t", french.Foreign, czech.Foreign, plain.Foreign)
	}
}
