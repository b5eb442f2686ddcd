package translate

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

// A movement that a person books in the ledger is unknown to the app. If its result
// is typed in as a dip, that agrees with the book. If it is entered as work, it is
// recognised here, so that it does not count twice.

// echo is a vessel's part in such a movement, which the app may yet repeat.
type echo struct {
	Seq    int64         `json:"seq"`
	Time   time.Time     `json:"time"`
	Booked time.Time     `json:"booked"`
	Amount ledger.Volume `json:"ml"`
	// Vessels is how many the movement has.
	Vessels int `json:"vessels"`
	// Dipped says that the app's volume has it already, from a dip since.
	Dipped bool `json:"dipped,omitempty"`
}

const (
	echoLife   = 90 * 24 * time.Hour
	echoesKept = 256 // for each vessel
	sameDay    = 24 * time.Hour
)

// TakeIn tells the translator of the events of one correction, which someone else
// has appended. It must not be called between the parts of a transaction.
func (t *Translator) TakeIn(events []ledger.Event) {
	net := map[*vessel]ledger.Volume{}
	for i := range events {
		for _, posting := range events[i].Postings {
			if v := t.vesselByID(posting.VesselID); v != nil {
				v.holding(posting.LotID).Book += posting.Volume
				v.Tolerated, net[v] = v.Tolerated+posting.Volume, net[v]+posting.Volume
			}
		}
	}
	for v := range net {
		v.prune()
		t.unsaved.vessels[v] = struct{}{}
	}
	for i := range events {
		switch e := &events[i]; {
		case e.Reverses != nil:
			t.takeInReversal(e, net)
		case e.Kind == ledger.KindAdjust && e.Basis == ledger.Unexplained:
			for v, gap := range t.amounts(e) {
				v.noteDip(dip{Time: e.EventTime, Gap: gap, Seq: e.Seq})
			}
		case works[e.Kind].flow != 0 && works[e.Kind].flow != remark:
			t.expectEcho(e, e.EventTime, net)
		}
	}
}

func (t *Translator) takeInReversal(e *ledger.Event, net map[*vessel]ledger.Volume) {
	// The app may void the operation too. That is no concern for an adjust, or for what it never had.
	appHasIt := slices.ContainsFunc(e.Postings, func(p ledger.Posting) bool {
		return p.Account != ledger.AccountVessel && p.Account != ledger.AccountVariance
	})
	amounts := t.amounts(e)
	appHasIt = appHasIt || len(amounts) > 1
	for v := range amounts {
		echoes := len(v.Echoes)
		v.Dips = slices.DeleteFunc(v.Dips, func(d dip) bool { return d.Seq == *e.Reverses })
		v.Echoes = slices.DeleteFunc(v.Echoes, func(h echo) bool { return h.Seq == *e.Reverses })
		appHasIt = appHasIt && len(v.Echoes) == echoes
	}
	if appHasIt {
		t.expectEcho(e, e.RecordedTime, net)
	}
}

// amounts returns what an event took from each vessel, or else what it put in.
// So a topping counts in full, though it only replaced what had evaporated.
func (t *Translator) amounts(e *ledger.Event) map[*vessel]ledger.Volume {
	net, poured := map[*vessel]ledger.Volume{}, map[*vessel]ledger.Volume{}
	for _, posting := range e.Postings {
		if v := t.vesselByID(posting.VesselID); v != nil {
			net[v], poured[v] = net[v]+posting.Volume, poured[v]+max(0, posting.Volume)
		}
	}
	for v := range net {
		if e.Kind == ledger.KindTop && poured[v] > 0 {
			net[v] = poured[v]
		}
	}
	return net
}

func (t *Translator) expectEcho(e *ledger.Event, at time.Time, net map[*vessel]ledger.Volume) {
	amounts := t.amounts(e)
	for v, amount := range amounts {
		v.Echoes = slices.DeleteFunc(v.Echoes, func(h echo) bool { return e.RecordedTime.Sub(h.Booked) > echoLife })
		v.Echoes = append(v.Echoes[max(0, len(v.Echoes)-echoesKept+1):], echo{
			Seq: e.Seq, Time: at, Booked: e.RecordedTime, Amount: amount, Vessels: len(amounts),
			Dipped: net[v] == 0 && (e.Kind != ledger.KindTop || amount < 0),
		})
	}
}

// echoOf returns the echoes, one for each side, of the movement by hand that m
// repeats, or nil. It has the same vessels and litres, and either the same day, or
// no other date and no dip since that would have told the app.
func (t *Translator) echoOf(m *movement, amount func(*side) ledger.Volume) (found []echo) {
	if len(m.Sides) == 0 || len(m.Undoes) > 0 || len(m.Sides[0].vessel.Echoes) == 0 {
		return nil
	}
	at, _ := t.eventTime(m.Said.Time, m.At.Time)
	for _, first := range m.Sides[0].vessel.Echoes {
		var echoes []echo
		dipped := 0
		for i := range m.Sides {
			s := &m.Sides[i]
			for _, h := range s.vessel.Echoes {
				if h.Seq == first.Seq && (h.Amount-amount(s)).Abs() <= max(t.plan.slack(h.Amount), scale(h.Amount.Abs(), reviewShare)) {
					if echoes = append(echoes, h); h.Dipped {
						dipped++
					}
				}
			}
		}
		away := at.Sub(first.Time).Abs()
		fits := away <= sameDay && (len(m.Cites) > 0 || dipped < len(echoes)) || dipped == 0 && m.At.Time.Sub(at) <= sameDay
		if fits && len(echoes) == len(m.Sides) && len(echoes) == first.Vessels && m.At.Time.Sub(first.Booked) <= echoLife &&
			(found == nil || away < at.Sub(found[0].Time).Abs()) {
			found = echoes
		}
	}
	return found
}

// recognise accounts for a movement that repeats one by hand, if it does. The
// gauges follow the app, and the book stays.
func (t *Translator) recognise(m *movement) bool {
	echoes := t.echoOf(m, func(s *side) ledger.Volume { return s.Amount + s.Replaced })
	if echoes == nil {
		return false
	}
	seq, first := echoes[0].Seq, &m.Sides[0]
	e := t.event(ledger.KindObserve, m.At, m.Said)
	e.Reason = fmt.Sprintf("the app now has event %d too", seq)
	measured := (first.Amount + first.Replaced).Abs()
	e.Reading = &ledger.Reading{
		VesselID: first.Vessel, Vessel: first.vessel.Name, Instrument: ledger.Meter, Measured: measured,
		Volume: scale(measured, t.factor(first.leg)), Book: echoes[0].Amount.Abs(), Tolerance: t.plan.slack(measured),
	}
	m.cite(e)
	var twice *side
	for i := range m.Sides {
		s := &m.Sides[i]
		v, l := s.vessel, s.leg
		if l.cite(e); echoes[i].Dipped && s.Amount != 0 {
			twice = s
		}
		v.Echoes = slices.DeleteFunc(v.Echoes, func(h echo) bool { return h.Seq == seq })
		v.Tolerated -= scale(s.Amount, t.factor(l))
		v.regauge(l.draw(s.Amount, l.unbooked == 1, first.leg.mainLot()))
		t.unsaved.vessels[v] = struct{}{}
	}
	t.emit(e)
	for _, s := range m.Sides {
		t.realign(s.leg, ruleOtherLot)
	}

	f := Finding{Kind: AlreadyBooked, Time: m.At.Time, Seq: seq, Message: fmt.Sprintf(
		"A %s of %s in the app was taken to be event %d, which was booked by hand. If it was further work, propose it.", m.Kind, litres(measured), seq)}
	if twice != nil {
		f.Message += fmt.Sprintf(" If not, the app has it twice, since a dip had found it: dip %s again.", twice.vessel.Name)
		t.raise(f, twice.vessel, strconv.FormatInt(seq, 10))
	} else if e.EventTime.Sub(echoes[0].Time).Abs() > sameDay {
		t.raise(f, first.vessel, strconv.FormatInt(seq, 10))
	}
	return true
}

const ruleOtherLot = "the app has the wine that was booked by hand under another lot"

// settleEchoes is called when a reading has brought the app and the book together.
func (t *Translator) settleEchoes(l *leg) {
	unsettled := false
	for i := range l.vessel.Echoes {
		h := &l.vessel.Echoes[i]
		unsettled, h.Dipped = unsettled || !h.Dipped, true
	}
	if unsettled {
		t.realign(l, ruleOtherLot)
	}
}
