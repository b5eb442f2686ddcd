package translate

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// reviewShare is the share of a movement above which a shortfall or surplus that
// the app did not state comes up for review.
const reviewShare = 0.005

// move books a movement whose legs are ready. All of it is converted to 20 °C at
// the temperature of where it came from. It returns the event's seq, or 0 for none.
// If latest is set, the event is dated no later.
func (t *Translator) move(m *movement, latest time.Time) int64 {
	e := t.begin(&t.moved, m.Kind, m.At, m.Said)
	if !latest.IsZero() && latest.Before(e.EventTime) {
		e.EventTime, e.Evidence.StatedTime = latest, m.Said.Time
	}
	if m.Rule != "" {
		e.Basis, e.Evidence.Rule = ledger.Inferred, m.Rule
	}
	m.cite(e)
	mixes := m.mixes()
	drawn := book.Pour{Measured: m.measured()}
	var arriving []*side
	var lots []string
	for i := range m.Sides {
		switch s := &m.Sides[i]; s.Role {
		case from:
			t.drawFrom(s, &drawn, e)
			lots = append(lots, s.leg.mainLot())
		case to:
			arriving = append(arriving, s)
		}
	}
	replaced := t.pourInto(arriving, &drawn, cmp.Or(lots...), e)
	lost := m.Loss
	if m.Back {
		lost = -lost
	}
	unstated := drawn.Balance(e, lost, replaced)
	if len(e.Postings) == 0 {
		return 0
	}
	setCorrection(e, drawn.Corrected(), drawn.Celsius)
	e.Evidence.Facts = storedFacts(m, e, drawn.Factor())
	seq := t.emit(e)

	t.keepMeter(m, e, &drawn)
	for _, s := range arriving {
		t.restate(s.leg, e, m)
	}
	if len(m.Cites) > 0 && latest.IsZero() {
		t.raiseIfDipped(m, seq)
	}
	t.raiseIfShort(m, seq, drawn.Volume, unstated)
	for _, s := range m.Sides {
		switch {
		case s.vessel.Work != nil:
			s.leg.Said = m.Said
		case s.Amount > 0:
			s.vessel.Rose = max(s.vessel.Rose, e.EventTime.Unix())
		default:
			t.raiseIfBelowZero(s.vessel, e, seq)
		}
	}
	m.noteLast(seq, mixes)
	return seq
}

// keepMeter keeps an operation's own figure as a reading, where a vessel's was booked instead.
func (t *Translator) keepMeter(m *movement, booked *ledger.Event, drawn *book.Pour) {
	for _, s := range m.Sides {
		if !m.Metered || equal(s.Amount, s.Want) {
			continue
		}
		e := t.event(ledger.KindObserve, m.At, mapping.Said{Time: m.Said.Time, Operator: m.Said.Operator, Note: gapReason})
		e.Reading = &ledger.Reading{
			VesselID: s.Vessel, Vessel: s.vessel.Name, Instrument: ledger.Meter, Measured: s.Want.Abs(),
			Volume: share.Scale(s.Want.Abs(), drawn.Factor()), Book: share.Scale(s.Amount.Abs(), drawn.Factor()), Tolerance: t.tolerance().slack(s.Want),
		}
		e.Evidence.Correction, e.Evidence.Temperature = booked.Evidence.Correction, booked.Evidence.Temperature
		m.cite(e)
		t.emit(e)
		return
	}
}

// raiseIfShort raises a finding if much more or less arrived than the app said would.
func (t *Translator) raiseIfShort(m *movement, seq int64, whole, gap ledger.Volume) {
	if m.Kind.Flow() != ledger.FlowBetween || len(m.Cites) == 0 && !m.has(to) {
		return
	}
	s := m.only()
	whole = max(whole, m.Volume)
	if m.InPlace && m.Volume == 0 {
		whole = s.leg.Before
	}
	if gap.Abs() <= max(share.Hair, share.Scale(whole, reviewShare)) {
		return
	}
	what := "went missing"
	if gap < 0 {
		what = "appeared"
	}
	t.raise(Finding{
		Kind: UnstatedGap, Time: m.At.Time, Seq: seq,
		Message: fmt.Sprintf("%s %s in a %s of %s (event %d), and the app does not say why.", t.spell(gap.Abs()), what, m.Kind, t.spell(whole), seq),
	}, s.vessel, strconv.FormatInt(seq, 10))
}
