package translate

import (
	"slices"
	"strconv"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// What a person books in the ledger is unknown to the app. It moves the book and
// not the gauge, and leaves an expected repeat in each vessel for repeat.go to recognise.

// expectedRepeat is what an event that a person booked did to one vessel. If someone later enters
// the same work in the app, it is known by this, and not booked twice.
type expectedRepeat struct {
	Seq    int64         `json:"seq"`
	Kind   ledger.Kind   `json:"kind"`
	Time   time.Time     `json:"time"`
	Booked time.Time     `json:"booked"`
	Amount ledger.Volume `json:"ml"`
	// Vessels is how many the event has.
	Vessels int `json:"vessels"`
	// Dipped says that the app's volume has it already, from a dip or an emptying since.
	Dipped bool `json:"dipped,omitempty"`
	// Parts are the app's latest changes of the vessel in the same direction, which together may be
	// that work.
	Parts []ledger.Volume `json:"parts,omitempty"`
	// Within adds up those of the app's movements that went between the event's own vessels, however they divided the wine.
	Within ledger.Volume `json:"within,omitempty"`
}

const (
	echoLife   = 90 * 24 * time.Hour
	echoesKept = 256 // for each vessel
)

// TakeIn tells the translator of the events of one correction, stock-take or close,
// which someone else has appended. It must not be called between the parts of a transaction.
func (t *Translator) TakeIn(events []ledger.Event) {
	if len(events) > 0 && events[0].Evidence.Origin == ledger.OriginFile {
		t.takeInCount(events)
		return
	}
	net, covered := map[*vessel]ledger.Volume{}, int64(0)
	for i := range events {
		if s := events[i].Subject; s != nil {
			t.takeInSubject(*s)
		}
		t.moveBooks(&events[i], net)
		if seq, err := strconv.ParseInt(facts.Of(&events[i], facts.Covers), 10, 64); err == nil {
			covered = seq
		}
	}
	for v, amount := range net {
		if covered != 0 && amount != 0 {
			v.Twice = append(v.Twice, dip{Seq: covered, Gap: -amount})
		}
	}
	for i := range events {
		switch e := &events[i]; {
		case e.Closing != nil && e.Closing.Period == ledger.PeriodOpening:
			t.progress.Signed = true
		case e.Reverses != nil:
			t.takeInReversal(e, net)
		case e.Kind == ledger.KindAdjust && e.Basis == ledger.Unexplained:
			for v, gap := range t.amounts(e) {
				v.noteDip(dip{Time: e.EventTime, Gap: gap, Seq: e.Seq})
			}
		case e.Kind.Moves():
			t.expectRepeat(e, e.EventTime, net)
		}
	}
}

// moveBooks takes in an event that no change in the app goes with, and adds it to net.
func (t *Translator) moveBooks(e *ledger.Event, net map[*vessel]ledger.Volume) {
	for _, posting := range e.Postings {
		if v := t.vesselByID(posting.VesselID); v != nil {
			v.Holding(posting.LotID).Book += posting.Volume
			v.Tolerated, net[v] = v.Tolerated+posting.Volume, net[v]+posting.Volume
			v.Last = lastPart{}
			v.tieToEmptying(e, posting.Volume)
			t.touchVessel(v)
		}
	}
	for v := range t.amounts(e) {
		v.Prune()
	}
}

// tieToEmptying notes an adjust that stands only as long as the event that emptied the vessel does.
func (v *vessel) tieToEmptying(e *ledger.Event, amount ledger.Volume) {
	seq, err := strconv.ParseInt(facts.Of(e, facts.Emptied), 10, 64)
	if err != nil {
		return
	}
	at := slices.IndexFunc(v.Twice, func(d dip) bool { return d.Seq == seq })
	if at < 0 {
		at, v.Twice = len(v.Twice), append(v.Twice, dip{Seq: seq})
	}
	v.Twice[at].Gap -= amount
	if v.Twice[at].Gap == 0 {
		v.Twice = slices.Delete(v.Twice, at, at+1)
	}
}

func (t *Translator) takeInReversal(e *ledger.Event, net map[*vessel]ledger.Volume) {
	// The app may void the operation too. That is no concern for an adjust, or for what it never had.
	amounts := t.amounts(e)
	appHasIt := len(amounts) > 1 || slices.ContainsFunc(e.Postings, func(p ledger.Posting) bool {
		return p.Account != ledger.AccountVessel && p.Account != ledger.AccountVariance
	})
	for v := range amounts {
		v.Dips = slices.DeleteFunc(v.Dips, func(d dip) bool { return d.Seq == *e.Reverses })
		appHasIt = !v.dropRepeat(*e.Reverses) && appHasIt
	}
	if appHasIt {
		t.expectRepeat(e, e.RecordedTime, net)
	}
}

func (v *vessel) dropRepeat(seq int64) (had bool) {
	before := len(v.Repeats)
	v.Repeats = slices.DeleteFunc(v.Repeats, func(h expectedRepeat) bool { return h.Seq == seq })
	return len(v.Repeats) < before
}

// amounts returns what an event did to each vessel. A topping counts in full,
// though it only replaced what had evaporated.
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

func (t *Translator) expectRepeat(e *ledger.Event, at time.Time, net map[*vessel]ledger.Volume) {
	amounts := t.amounts(e)
	for v, amount := range amounts {
		v.Repeats = slices.DeleteFunc(v.Repeats, func(h expectedRepeat) bool { return e.RecordedTime.Sub(h.Booked) > echoLife })
		v.Repeats = append(v.Repeats[max(0, len(v.Repeats)-echoesKept+1):], expectedRepeat{
			Seq: e.Seq, Kind: e.Kind, Time: at, Booked: e.RecordedTime, Amount: amount, Vessels: len(amounts),
			Dipped: net[v] == 0 && (e.Kind != ledger.KindTop || amount < 0),
		})
	}
}

// settleRepeats is called when a reading or an emptying has brought the app and the
// book together. It reports whether they were apart over an event by hand.
func (v *vessel) settleRepeats() (apart bool) {
	for i := range v.Repeats {
		apart, v.Repeats[i].Dipped = apart || !v.Repeats[i].Dipped, true
	}
	v.Twice = nil
	return apart
}

// keepDip follows the reversal of an event that the app had twice. Taking it back
// has put the app right, so the book returns to what the dip found.
func (t *Translator) keepDip(reversal *ledger.Event, s *side) {
	v := s.vessel
	at := slices.IndexFunc(v.Twice, func(d dip) bool { return d.Seq == *reversal.Reverses })
	if at < 0 {
		return
	}
	gap := v.Twice[at].Gap
	v.Twice, v.Tolerated = slices.Delete(v.Twice, at, at+1), v.Tolerated+gap
	e := t.event(ledger.KindAdjust, s.leg.At, mapping.Said{Note: ledger.ReasonUnknown})
	e.Basis, e.EventTime = ledger.Unexplained, reversal.EventTime
	e.Postings = append(t.post(v, nil, gap), ledger.Posting{Account: ledger.AccountVariance, Volume: -gap})
	s.leg.cite(e)
	t.emit(e)
}
