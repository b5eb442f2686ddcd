package vocabulary

import (
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// These stay out of the dictionary, where they would change how names are taken apart.
var (
	// measuring are words for a dip or an adjustment that no app has as a work code.
	measuring = strings.Fields(fold.Word(`adj corr dipping reading measured measurement
		messung gemessen gepeilt korr korrigiert anpassung  relevé mesure  lectura medición medida  lettura misura misurazione  leitura medição`))
	// padding adds nothing to them.
	padding = strings.Fields(fold.Word(`manual routine physical entry of the for on at  manuell manuelle zum vom am  manuel de du au  del al  manuale di  do`))
	// dating says when, and not why.
	dating = strings.Fields(fold.Word(`daily weekly monthly quarterly yearly annual day week month quarter year end eom st nd rd th
		january february march april may june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
		monatlich jährlich monatsende jahresende ende quartal kw januar jänner februar märz mai juni juli oktober dezember okt dez
		mensuel annuel fin mois année trimestre janvier février mars avril juin juillet août septembre octobre novembre décembre
		mensual anual mes año enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
		mensile annuale fine mese anno gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre
		mensal fim janeiro fevereiro março maio junho julho setembro outubro novembro dezembro`))
)

// OnlyNamesAnAdjust reports whether a note says, in any language, no more than that
// a vessel was dipped or its volume adjusted. "Tank dip 3" and "stock-take, May 2026" do, and "dip after the leak" does not.
func OnlyNamesAnAdjust(note string) bool {
	named := false
	words := strings.Fields(spaced(note))
	for i := 0; i < len(words); i++ {
		word := strings.Trim(words[i], "0123456789")
		switch {
		case meansAdjust(word):
			named = true
		case i+1 < len(words) && meansAdjust(word+" "+words[i+1]) && !meansAdjust(words[i+1]):
			named = true
			i++
		case !addsNothing(word):
			return false
		}
	}
	return named
}

// addsNothing takes a word without its number. One letter is what remains of a code such as T12 or Q1.
func addsNothing(word string) bool {
	return len(word) <= 1 || slices.Contains(padding, word) || slices.Contains(dating, word) || (Phrase{stem(word)}).Has(Vessel, Volume, Amount)
}

func meansAdjust(text string) bool {
	return slices.Contains(measuring, text) || slices.ContainsFunc(languages(), func(l *language) bool {
		return slices.Contains(found(l.works, " "+text+" ", 0), "adjust")
	})
}
