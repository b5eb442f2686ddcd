package translate

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
)

// Work that was booked by hand must not count again when it reaches the app. Typed
// in as a dip, it agrees with the book. As a movement, it is recognised here.

const (
	sameDay      = 24 * time.Hour
	ruleOtherLot = "the app has the wine that was booked by hand under another lot"
)

func (s *side) booked() ledger.Volume { return s.Amount + s.Replaced }

// repeatOf returns the repeats, one for each side, of the event by hand that m may
// repeat, or nil. It has the same vessels, and either the same day, or no other
// date and no dip since that would have told the app.
func (t *Translator) repeatOf(m *movement, alike func(*side, expectedRepeat) bool) (found []expectedRepeat) {
	if len(m.Sides) == 0 || len(m.Undoes) > 0 || len(m.Sides[0].vessel.Repeats) == 0 {
		return nil
	}
	at, _ := t.eventTime(m.Said.Time, m.At.Time)
	for _, first := range m.Sides[0].vessel.Repeats {
		var repeats []expectedRepeat
		dipped := 0
		for i := range m.Sides {
			for _, h := range m.Sides[i].vessel.Repeats {
				if h.Seq == first.Seq && alike(&m.Sides[i], h) {
					repeats = append(repeats, h)
					if h.Dipped {
						dipped++
					}
				}
			}
		}
		// Where dips have told the app all of it, volumes that change again are news.
		away, news := at.Sub(first.Time).Abs(), dipped == len(repeats) && len(m.Cites) == 0 && first.Kind != ledger.KindReversal
		fits := away <= sameDay && !news || dipped == 0 && m.At.Time.Sub(at) <= sameDay
		if fits && len(repeats) == len(m.Sides) && len(repeats) == first.Vessels && m.At.Time.Sub(first.Booked) <= echoLife &&
			(found == nil || away < at.Sub(found[0].Time).Abs()) {
			found = repeats
		}
	}
	return found
}

// sameLitres allows for the tolerance, and for the app's litres not being at 20 °C.
func (t *Translator) sameLitres(amount ledger.Volume, h expectedRepeat) bool {
	return (h.Amount - amount).Abs() <= max(t.tolerance().slack(h.Amount), share.Scale(h.Amount.Abs(), reviewShare))
}

// moveOnce books a movement, unless or in place of the same one by hand.
func (t *Translator) moveOnce(m *movement, latest time.Time) {
	repeats := t.repeatOf(m, func(s *side, h expectedRepeat) bool { return t.sameLitres(s.booked(), h) })
	if repeats == nil {
		t.moveUnlessNet(m, latest)
		return
	}
	hand := repeats[0]
	var twice []string
	for i := range m.Sides {
		s := &m.Sides[i]
		s.vessel.dropRepeat(hand.Seq)
		if repeats[i].Dipped && s.Amount != 0 {
			twice = append(twice, s.vessel.Name)
		}
	}
	if len(m.Cites) > 0 && hand.Kind != ledger.KindReversal {
		t.supersede(m, repeats)
	} else {
		t.acknowledge(m, hand)
	}
	message := fmt.Sprintf("A %s of %s in the app was taken to be event %d, which was booked by hand. If it was further work, propose it.",
		m.Kind, t.spell(m.Sides[0].booked().Abs()), hand.Seq)
	if twice != nil {
		message += fmt.Sprintf(" If not, the app has it twice, since a dip had found it: dip %s again.", strings.Join(twice, " and "))
	}
	if at, _ := t.eventTime(m.Said.Time, m.At.Time); twice != nil || at.Sub(hand.Time).Abs() > sameDay || len(m.Cites) > 0 && m.Kind != hand.Kind {
		t.raiseBooked(m, hand.Seq, message)
	}
}

func (t *Translator) raiseBooked(m *movement, seq int64, message string) {
	t.raise(Finding{Kind: AlreadyBooked, Time: m.At.Time, Seq: seq, Message: message}, m.Sides[0].vessel, strconv.FormatInt(seq, 10))
}

// supersede reverses the event by hand and books the app's operation, so that the ledger
// follows if that row is edited or voided. The app's date stands, if it gives one.
func (t *Translator) supersede(m *movement, repeats []expectedRepeat) {
	hand, _, err := t.ledger.Event(repeats[0].Seq)
	if err != nil {
		t.fail(err)
		return
	}
	reversal, undone := t.reversal(&hand, m, "the app now has this work"), map[*vessel]ledger.Volume{}
	t.moveBooks(reversal, undone)
	t.emit(reversal)
	latest := hand.EventTime
	if _, dated := t.plausibleTime(m.Said.Time, m.At.Time); dated {
		latest = m.At.Time.Add(sameDay)
	}
	seq := t.move(m, latest)
	for i, s := range m.Sides {
		if repeats[i].Dipped && undone[s.vessel] != 0 {
			s.vessel.Twice = append(s.vessel.Twice, dip{Seq: seq, Gap: -undone[s.vessel]})
		}
	}
}

// acknowledge lets the gauges follow the app, while the event by hand stands.
func (t *Translator) acknowledge(m *movement, hand expectedRepeat) {
	first := &m.Sides[0]
	e, measured := t.event(ledger.KindObserve, m.At, m.Said), first.booked().Abs()
	e.Reason = fmt.Sprintf("the app now has event %d too", hand.Seq)
	e.Reading = &ledger.Reading{
		VesselID: first.Vessel, Vessel: first.vessel.Name, Instrument: ledger.Meter, Measured: measured,
		Volume: share.Scale(measured, t.factor(first.leg)), Book: hand.Amount.Abs(), Tolerance: t.tolerance().slack(measured),
	}
	m.cite(e)
	for _, s := range m.Sides {
		v, l := s.vessel, s.leg
		l.cite(e)
		v.Tolerated -= share.Scale(s.Amount, t.factor(l))
		v.Regauge(l.draw(s.Amount, l.unbooked == 1, first.leg.mainLot()))
		t.touchVessel(v)
	}
	t.emit(e)
	for _, s := range m.Sides {
		t.realign(s.leg, ruleOtherLot)
	}
}
