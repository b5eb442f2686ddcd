package translate

import (
	"cmp"

	"github.com/cellarledger/cellarledger/internal/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// pour is the wine that a movement has drawn from its sources.
type pour struct {
	// gauge is in the source's terms. volume is what that makes at 20 °C: in what
	// arrives, each stored litre counts for as much.
	gauge, volume ledger.Volume
	// tolerated was in the book of the vessels that it emptied, but not in them.
	tolerated ledger.Volume
	// assumed is how much of the gauge had no correction.
	assumed float64
	// celsius is nil unless all of it had one temperature.
	celsius *float64
	// agreed and doubt go along into the vessels that it fills.
	agreed  *float64
	doubt   ledger.Volume
	lot     string
	sources int
	// measured says that the figures were taken, and not worked out from each other.
	measured bool
}

func (p *pour) factor() float64 {
	if p.gauge == 0 {
		return 1
	}
	return float64(p.volume) / float64(p.gauge)
}

func (p *pour) corrected() float64 {
	if p.gauge == 0 {
		return 0
	}
	return min(1, max(0, 1-p.assumed/float64(p.gauge)))
}

// measured reports whether a movement between vessels fails to add up to the
// millilitre, as figures that the app worked out would.
func (m *movement) measured() bool {
	left := m.Loss
	for _, s := range m.Sides {
		left += s.Amount + s.Replaced
	}
	return m.has(from) && m.has(to) && !equal(left, 0)
}

func (t *Translator) drawFrom(s *side, drawn *pour, e *ledger.Event) {
	v, l := s.vessel, s.leg
	t.restate(l, e, nil)
	amount, agreed := scale(s.Amount, t.factor(l)), cmp.Or(l.Celsius, v.Agreed)
	volume := -amount
	if s.Amount != 0 && v.gauge()+s.Amount == 0 {
		// The vessel is empty now, so whatever temperature left in its book goes too.
		// What arrives has its share of that already, if it was measured today.
		// The figures do not prove whether it was, so the next reading may go either way.
		whole := v.book() - v.Tolerated
		drawn.doubt += (whole - volume).Abs()
		if amount = -v.book(); !drawn.measured || l.Celsius == nil {
			volume, agreed, drawn.doubt = whole, v.Agreed, drawn.doubt+v.Doubt
		}
		drawn.tolerated += v.Tolerated
		v.agree(nil)
		v.settleEchoes()
	} else if remeasured, ok := t.remeasured(s, t.factor(l)); ok {
		amount = remeasured
		v.Agreed, v.Doubt = l.Celsius, 0
	} else {
		v.Doubt += v.allowance(l.Celsius, amount)
	}
	if drawn.sources++; drawn.sources == 1 {
		drawn.celsius, drawn.agreed, drawn.lot = l.Celsius, agreed, l.mainLot()
	} else if !samePointed(drawn.celsius, l.Celsius) {
		drawn.celsius, drawn.doubt = nil, drawn.doubt+(&vessel{Agreed: drawn.agreed}).allowance(agreed, volume)
	}
	drawn.gauge, drawn.volume = drawn.gauge-s.Amount, drawn.volume+volume
	drawn.assumed -= float64(s.Amount) * (1 - v.Corrected)
	e.Postings = append(e.Postings, t.post(v, l.draw(s.Amount, l.unbooked == 1, ""), amount)...)
	l.cite(e)
}

// pourInto posts what arrives. It returns how much of that only replaced evaporation.
func (t *Translator) pourInto(arriving []*side, drawn *pour, e *ledger.Event) (replaced ledger.Volume) {
	var arrived ledger.Volume
	gauges := make([]ledger.Volume, len(arriving))
	for i, s := range arriving {
		gauges[i] = s.Amount + s.Replaced
		arrived += gauges[i]
	}
	if drawn.sources == 0 && len(arriving) > 0 {
		// Wine from outside is measured where it arrives.
		l := arriving[0].leg
		*drawn = pour{gauge: arrived, volume: arrived, assumed: float64(arrived), celsius: l.Celsius, agreed: l.Celsius}
		if l.Celsius != nil {
			drawn.volume, drawn.assumed = scale(arrived, t.factor(l)), 0
		}
	}
	amounts, doubts := gauges, make([]ledger.Volume, len(gauges))
	if arrived != 0 {
		amounts, doubts = share.Out(scale(arrived, drawn.factor()), gauges), share.Out(drawn.doubt, gauges)
	}
	for i, s := range arriving {
		v, l, amount, corrected := s.vessel, s.leg, amounts[i], drawn.corrected()
		l.cite(e)
		if s.Replaced != 0 {
			e.Postings = append(e.Postings, t.posting(v, l.mainLot(), amount), t.posting(v, l.mainLot(), -amount))
			replaced += amount
			continue
		}
		if v.book() != 0 {
			t.restate(l, e, nil)
		}
		if remeasured, ok := t.remeasured(s, drawn.factor()); ok {
			amount, corrected, v.Agreed, v.Doubt = remeasured, 1, l.Celsius, 0
		} else if v.gauge() == 0 || v.Agreed == nil {
			v.Agreed, v.Doubt = drawn.agreed, doubts[i].Abs()
			if l.Celsius != nil && drawn.celsius != nil { // The source's may be out of date.
				v.Doubt += scale(s.Amount, t.factor(l)-factorAt(*drawn.celsius, t.alcohol(l))).Abs()
			}
		} else {
			v.Doubt += doubts[i].Abs() + v.allowance(drawn.agreed, amount)
		}
		v.mix(amount, corrected)
		e.Postings = append(e.Postings, t.post(v, l.draw(s.Amount, l.unbooked == 1, drawn.lot), amount)...)
	}
	return replaced
}
