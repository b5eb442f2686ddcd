package translate

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// reviewShare is the share of a movement above which a shortfall or surplus
	// that the app did not state comes up for review.
	reviewShare = 0.005
	// factorFact is the evidence of how many litres at 20 °C a stored litre made.
	factorFact = "factor"
)

// pour is the wine that a movement has drawn.
type pour struct {
	// gauge is in the source's terms, and volume at 20 °C.
	gauge, volume ledger.Volume
	// tolerated was in the book of the vessels that it emptied, but not in them.
	tolerated ledger.Volume
	// assumed is how much of the gauge had no correction.
	assumed float64
	// celsius is nil unless all of it had one temperature.
	celsius, agreed *float64
	lot             string
	sources         int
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

// move books a movement whose legs are ready. All of it is converted to 20 °C at
// the temperature of where it came from.
func (t *Translator) move(m *movement) {
	e := t.event(m.Kind, m.At, m.Said)
	if m.Rule != "" {
		e.Basis, e.Evidence.Rule = ledger.Inferred, m.Rule
	}
	m.cite(e)
	var drawn pour
	var arriving []*side
	for i := range m.Sides {
		switch s := &m.Sides[i]; s.Role {
		case from:
			t.drawFrom(s, &drawn, e)
		case to:
			arriving = append(arriving, s)
		}
	}
	arrived, replaced := t.pourInto(arriving, &drawn, e)
	t.postOutside(m, e, &drawn, replaced)
	if len(e.Postings) == 0 {
		return
	}
	setCorrection(e, drawn.corrected(), drawn.celsius)
	if factor := drawn.factor(); factor != 1 {
		e.Evidence.Facts = []ledger.Fact{{Name: factorFact, Value: strconv.FormatFloat(factor, 'f', 10, 64)}}
	}
	seq := t.emit(e)

	t.keepMeter(m, e, &drawn)
	for _, s := range arriving {
		t.restate(s.leg, e)
	}
	if len(m.Cites) > 0 {
		t.raiseIfDipped(m, seq)
	}
	t.raiseIfShort(m, seq, arrived)
}

func (t *Translator) drawFrom(s *side, drawn *pour, e *ledger.Event) {
	v, l := s.vessel, s.leg
	t.restate(l, e)
	amount, tolerated, agreed := scale(s.Amount, t.factor(l)), ledger.Volume(0), cmp.Or(l.Celsius, v.Agreed)
	if s.Amount != 0 && v.gauge()+s.Amount == 0 {
		// The vessel is empty now, so whatever temperature left in its book goes too.
		amount, tolerated, agreed, v.Tolerated = -v.book(), v.Tolerated, v.Agreed, 0
	}
	if drawn.sources++; drawn.sources == 1 {
		drawn.celsius, drawn.agreed, drawn.lot = l.Celsius, agreed, l.mainLot()
	} else if !samePointed(drawn.celsius, l.Celsius) {
		drawn.celsius = nil
	}
	drawn.gauge, drawn.volume = drawn.gauge-s.Amount, drawn.volume-amount-tolerated
	drawn.tolerated, drawn.assumed = drawn.tolerated+tolerated, drawn.assumed-float64(s.Amount)*(1-v.Corrected)
	e.Postings = append(e.Postings, t.post(v, l.draw(s.Amount, l.unbooked == 1, ""), amount)...)
	l.cite(e)
}

// pourInto posts what arrives. It returns how much that is in the source's terms,
// and how much of it, at 20 °C, only replaced evaporation.
func (t *Translator) pourInto(arriving []*side, drawn *pour, e *ledger.Event) (arrived, replaced ledger.Volume) {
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
	amounts := gauges
	if arrived != 0 {
		amounts = share(scale(arrived, drawn.factor()), gauges)
	}
	for i, s := range arriving {
		v, l := s.vessel, s.leg
		l.cite(e)
		if s.Replaced != 0 {
			e.Postings = append(e.Postings, t.posting(v, l.mainLot(), amounts[i]), t.posting(v, l.mainLot(), -amounts[i]))
			replaced += amounts[i]
			continue
		}
		if v.gauge() == 0 || v.Agreed == nil {
			v.Agreed = drawn.agreed
		}
		v.mix(amounts[i], drawn.corrected())
		e.Postings = append(e.Postings, t.post(v, l.draw(s.Amount, l.unbooked == 1, drawn.lot), amounts[i])...)
	}
	return arrived, replaced
}

// postOutside balances an event. The outside party gets its share, a shortfall is
// a loss, and a surplus is variance.
func (t *Translator) postOutside(m *movement, e *ledger.Event, drawn *pour, replaced ledger.Volume) {
	var left ledger.Volume
	for _, posting := range e.Postings {
		left -= posting.Volume
	}
	post := func(account ledger.Account, volume ledger.Volume) {
		if left -= volume; volume != 0 {
			e.Postings = append(e.Postings, ledger.Posting{Account: account, Volume: volume})
		}
	}
	switch w, lost := works[m.Kind], scale(m.Loss, drawn.factor()); {
	case w.party == ledger.AccountLoss:
		post(w.party, left)
	case w.flow == inward:
		post(w.party, left-lost)
	case w.flow == outward:
		post(w.party, left-lost-drawn.tolerated)
	}
	post(ledger.AccountLoss, replaced+max(0, left-replaced))
	post(ledger.AccountVariance, left)
}

// keepMeter keeps an operation's own figure as a reading, where a vessel's was booked instead.
func (t *Translator) keepMeter(m *movement, booked *ledger.Event, drawn *pour) {
	for _, s := range m.Sides {
		if !m.Metered || equal(s.Amount, s.Want) {
			continue
		}
		e := t.event(ledger.KindObserve, m.At, remarks{Time: m.Said.Time, Operator: m.Said.Operator, Note: gapReason})
		e.Reading = &ledger.Reading{
			VesselID: s.Vessel, Vessel: s.vessel.Name, Instrument: ledger.Meter, Measured: s.Want.Abs(),
			Volume: scale(s.Want.Abs(), drawn.factor()), Book: scale(s.Amount.Abs(), drawn.factor()), Tolerance: t.plan.slack(s.Want),
		}
		e.Evidence.Correction, e.Evidence.Temperature = booked.Evidence.Correction, booked.Evidence.Temperature
		m.cite(e)
		t.emit(e)
		return
	}
}

// raiseIfShort raises a finding if much more or less arrived than the app said would.
func (t *Translator) raiseIfShort(m *movement, seq int64, arrived ledger.Volume) {
	if works[m.Kind].flow != between || len(m.Cites) == 0 && !m.has(to) {
		return
	}
	var left ledger.Volume
	for _, s := range m.Sides {
		if s.Role == from {
			left -= s.Amount
		}
	}
	s, whole := m.only(), max(left, arrived, m.Volume)
	if m.InPlace && m.Volume == 0 {
		whole = s.leg.Before
	}
	gap := left - arrived - m.Loss
	if gap.Abs() <= max(hair, scale(whole, reviewShare)) {
		return
	}
	what := "went missing"
	if gap < 0 {
		what = "appeared"
	}
	t.raise(Finding{
		Kind: UnstatedGap, Time: m.At.Time, Seq: seq,
		Message: fmt.Sprintf("%s %s in a %s of %s (event %d), and the app does not say why.", litres(gap.Abs()), what, m.Kind, litres(whole), seq),
	}, s.vessel, strconv.FormatInt(seq, 10))
}
