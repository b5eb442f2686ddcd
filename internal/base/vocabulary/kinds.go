package vocabulary

import (
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/ledger"
)

// Ignore is the kind of work that moves no wine.
const Ignore ledger.Kind = "ignore"

// works gives the words for each kind of work. The more particular come first, so
// that "transfer to bottling" is a transfer, and "racking transfer" a rack.
var works = []struct {
	kind  ledger.Kind
	words Words
}{
	{ledger.KindTop, terms(`top topping topup  auffüllen beifüllen auffüllung  ouillage  relleno  colmatura rabbocco  atesto`)},
	{ledger.KindRack, terms(`rack racking  abstich abzug abziehen umziehen  soutirage  trasiego  travaso sfecciatura  trasfega`)},
	{ledger.KindBlend, terms(`blend blending  verschnitt  assemblage  mezcla ensamblaje coupage  taglio assemblaggio  lotação loteamento corte`)},
	{ledger.KindFilter, terms(`filter filtering filtration  filtrierung  filtrado filtración  filtrazione  filtração filtragem`)},
	{ledger.KindFine, terms(`fine fining  schönung  collage  clarificación  chiarifica  colagem clarificação`)},
	{ledger.KindTransfer, terms(`transfer xfer trf tfr move pumping  umlagerung umpumpen umzug umfüllung  transfert  trasvase traslado  trasferimento spostamento  transferência`)},
	{ledger.KindBottle, Bottling},
	{ledger.KindSample, terms(`sample sampling lab  probe  échantillon prélèvement  muestra  campione prelievo  amostra`)},
	{ledger.KindLoss, terms(`spillage dump evaporation`, Loss)},
	{ledger.KindReceive, terms(`receive receipt intake press pressing crush  zugang zukauf pressung  réception entrée pressurage achat
		recepción entrada prensado compra  carico pressatura acquisto  receção recepção prensagem`)},
	{ledger.KindDispatch, terms(`dispatch ship shipment sale  verkauf versand  expédition vente enlèvement  venta expedición  vendita spedizione  venda expedição`)},
	{ledger.KindAdjust, terms(`adjust adjustment correction dip stocktake  korrektur inventur  ajustement inventaire  ajuste regularización  rettifica  acerto`)},
	{Ignore, terms(`addition add so2 sulphur sulfur sulfite analysis clean cleaning wash stir pumpover punchdown  schwefelung schwefeln zugabe reinigung analyse
		sulfitage ajout nettoyage remontage bâtonnage  sulfitado adición limpieza remontado análisis  solfitazione aggiunta lavaggio rimontaggio analisi  sulfitação adição limpeza`)},
}

// KindIn returns the kind of work that a code or a table's name speaks of, or nothing.
func KindIn(p Phrase) ledger.Kind {
	for _, work := range works {
		if p.Has(work.words) {
			return work.kind
		}
	}
	return ""
}

// KindOf also understands a code that is the beginning of the words of one kind, such as SOUT.
func KindOf(code string) (kind ledger.Kind) {
	kind = KindIn(PhraseOf(code))
	if kind != "" || len(code) < 3 {
		return kind
	}
	for _, work := range works {
		for word := range work.words {
			if strings.HasPrefix(word, fold.Word(code)) {
				if kind != "" && kind != work.kind {
					return ""
				}
				kind = work.kind
			}
		}
	}
	return kind
}
