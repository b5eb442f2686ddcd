package translate

import (
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// wine returns the state of a leg's wine.
func (t *Translator) wine(l *leg) book.Wine {
	if l.Celsius == nil {
		return book.Wine{}
	}
	return book.Wine{Celsius: l.Celsius, Alcohol: t.alcohol(l)}
}

// factor returns what a stored litre of a leg's wine is at 20 °C.
func (t *Translator) factor(l *leg) float64 { return l.vessel.Factor(t.wine(l)) }

// alcohol is the mean strength of what a leg's vessel has at hand or, if that is
// nothing, of what the leg brings.
func (t *Translator) alcohol(l *leg) float64 {
	var ethanol, whole float64
	add := func(lot string, volume ledger.Volume) {
		strength := book.DefaultAlcohol
		if s := t.lots.byID[lot]; s != nil && s.Alcohol != nil {
			strength = *s.Alcohol
		}
		if volume > 0 {
			ethanol, whole = ethanol+strength*float64(volume), whole+float64(volume)
		}
	}
	for _, h := range l.vessel.Holdings {
		add(h.Lot, h.Gauge)
	}
	if whole == 0 {
		for _, p := range l.Lots {
			add(p.Lot, p.Volume)
		}
	}
	if whole == 0 {
		return book.DefaultAlcohol
	}
	return ethanol / whole
}

// restate corrects the assumed litres in a leg's vessel, if the leg has a
// temperature. It takes the time of the event that it goes with. If they are the
// litres that a movement brought, it is reversed along with that.
func (t *Translator) restate(l *leg, with *ledger.Event, brought *movement) {
	v := l.vessel
	assumed, gain := v.Restate(t.wine(l))
	if gain == 0 {
		return
	}
	e := t.event(ledger.KindRestate, l.At, mapping.Said{Note: "first temperature for " + units.Litres.Brief(assumed)})
	e.EventTime, e.Basis, e.Evidence.Rule = with.EventTime, ledger.Inferred, "first temperature"
	e.Postings = append(t.post(v, nil, gain), ledger.Posting{Account: ledger.AccountThermal, Volume: -gain})
	if brought != nil {
		brought.cite(e)
	}
	l.cite(e)
	setCorrection(e, 1, l.Celsius)
	t.emit(e)
}

func setCorrection(e *ledger.Event, corrected float64, celsius *float64) {
	e.Evidence.Correction, e.Evidence.Temperature = ledger.Assumed, celsius
	if corrected == 1 {
		e.Evidence.Correction = ledger.Corrected
	}
}
