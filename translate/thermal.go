package translate

import (
	"cmp"
	"math"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// allowancePerDegree is the share of a volume by which a reading may miss the book
// for each degree of warming or cooling: wine is not pure water and ethanol, and
// tanks expand too.
const allowancePerDegree = 0.0001

// mostCorrection is more than any temperature does to a volume.
const mostCorrection = 0.05

// gaugeShare is how well tanks are gauged.
const gaugeShare = 0.004

// leastDegrees is the allowance between two readings at one temperature, which
// thermometers give only to a tenth of a degree.
const leastDegrees = 0.3

// factor returns what a stored litre of a leg's wine is at 20 °C. Without a
// temperature, the wine keeps the correction that it came with.
func (t *Translator) factor(l *leg) float64 {
	v := l.vessel
	if l.Celsius != nil {
		return factorAt(*l.Celsius, t.alcohol(l))
	}
	// Beyond any real correction, the ratio is only the rounding of dregs.
	if carried := float64(v.book()-v.Tolerated) / float64(v.gauge()); v.Corrected > 0 && math.Abs(carried-1) < mostCorrection {
		return carried
	}
	return 1
}

// alcohol is the mean strength of what a leg's vessel holds or, if that is
// nothing, of what the leg brings.
func (t *Translator) alcohol(l *leg) float64 {
	var ethanol, whole float64
	add := func(lot string, volume ledger.Volume) {
		strength := defaultAlcohol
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
		return defaultAlcohol
	}
	return ethanol / whole
}

// allowance is the gap that temperature alone may open in a reading of a volume.
func (v *vessel) allowance(celsius *float64, volume ledger.Volume) ledger.Volume {
	return scale(volume.Abs(), v.thermalShare(celsius))
}

func (v *vessel) thermalShare(celsius *float64) float64 {
	if celsius == nil || v.Agreed == nil {
		return 0
	}
	return allowancePerDegree * max(leastDegrees, math.Abs(*celsius-*v.Agreed))
}

// agree notes that book and reading agree at a temperature, if there is one.
func (v *vessel) agree(celsius *float64) {
	v.Agreed, v.Doubt, v.Tolerated = cmp.Or(celsius, v.Agreed), 0, 0
}

// remeasured returns how far a side moves its vessel's book, if it differs from the
// operation's figure only by temperature. That happens when a vessel is dipped after
// the work, and has warmed or cooled since the dip before: the difference between
// the two dips then holds the swelling of all its wine, which did not move.
func (t *Translator) remeasured(s *side, factor float64) (amount ledger.Volume, ok bool) {
	v, l := s.vessel, s.leg
	if !s.movement.Metered || equal(s.Amount, s.Want) || l.Celsius == nil || v.gauge() == 0 || sum(l.Lots) != s.Amount {
		return 0, false
	}
	amount, want := scale(v.gauge()+s.Amount, t.factor(l))-v.book()+v.Tolerated, scale(s.Want, factor)
	miss := (amount - want).Abs()
	return amount, miss < (s.Amount-s.Want).Abs() && miss <= scale(want.Abs(), reviewShare) && !samePointed(l.Celsius, v.Agreed)
}

// mix notes that an amount is about to join the book, of which a share is corrected.
func (v *vessel) mix(amount ledger.Volume, corrected float64) {
	if book := v.book(); book <= 0 {
		v.Corrected = corrected
	} else if amount > 0 && corrected != v.Corrected {
		v.Corrected = (v.Corrected*float64(book) + corrected*float64(amount)) / float64(book+amount)
	}
}

// restate corrects the assumed litres in a leg's vessel, if the leg has a
// temperature. It takes the time of the event that it goes with. If they are the
// litres that a movement brought, it is reversed along with that.
func (t *Translator) restate(l *leg, with *ledger.Event, brought *movement) {
	v := l.vessel
	if l.Celsius == nil || v.Corrected == 1 {
		return
	}
	assumed := scale(v.book(), 1-v.Corrected)
	gain := scale(assumed, t.factor(l)) - assumed
	if v.Corrected == 0 {
		v.Agreed = l.Celsius
	}
	if v.Corrected = 1; gain == 0 {
		return
	}
	e := t.event(ledger.KindRestate, l.At, mapping.Said{Note: "first temperature for " + litres(assumed)})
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
