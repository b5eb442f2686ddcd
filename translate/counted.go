package translate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
)

// A stock-take from a file outranks the app. It moves the book and not the gauge,
// and the two stay apart until someone types the count into the app.

const ruleAppsLots = "the app has the counted wine under other lots"

// Scale says how to hold a dip that was taken outside the app against a vessel's book.
type Scale struct {
	// Factor is what a measured litre is at 20 °C. Without a temperature, the wine
	// keeps the correction that it has.
	Factor float64
	// Tolerance is the share of the volume within which a gap gives no adjust.
	Tolerance float64
	// Corrected is the share of the book that is at 20 °C. The rest is assumed.
	Corrected float64
	// InSource says that the source has named the vessel.
	InSource bool
}

// Scale takes a dip's temperature and its wine's strength, where they are known.
// The vessel may be one that the translator has yet to hear of.
func (t *Translator) Scale(vesselID string, celsius, alcohol *float64) Scale {
	v := cmp.Or(t.vesselByID(vesselID), &vessel{})
	s := Scale{Corrected: v.Corrected, Tolerance: t.plan.Mapping.DipTolerance + v.ThermalShare(celsius)}
	s.InSource = v.subject != nil && !v.unbound()
	if celsius == nil && v.Corrected > 0 && v.Gauge() == 0 {
		celsius = v.Agreed
	}
	s.Factor = t.factor(&leg{vessel: v})
	if celsius != nil {
		s.Factor = book.FactorAt(*celsius, *cmp.Or(alcohol, new(book.DefaultAlcohol)))
	}
	return s
}

// takeInCount takes in the events of an opening file or a stock-take.
func (t *Translator) takeInCount(events []ledger.Event) {
	net, measured, reopened := map[*vessel]ledger.Volume{}, map[*vessel]*ledger.Evidence{}, map[*vessel]bool{}
	at := events[0].Evidence.CommitTime // All have the time of the count there.
	for i := range events {
		e := &events[i]
		if e.Subject != nil {
			t.takeInSubject(*e.Subject)
			continue
		}
		t.moveBooks(e, net)
		if e.Reading != nil {
			measured[t.vesselByID(e.Reading.VesselID)] = &e.Evidence
		}
		for v, amount := range t.amounts(e) {
			switch e.Kind {
			case ledger.KindOpeningBalance:
				measured[v], reopened[v] = &e.Evidence, true
				if t.progress.Opened.IsZero() || e.EventTime.Before(t.progress.Opened) {
					t.progress.Opened = e.EventTime
				}
			case ledger.KindReversal:
				v.Dips = slices.DeleteFunc(v.Dips, func(d dip) bool { return d.Seq == *e.Reverses })
				if slices.ContainsFunc(e.Postings, func(p ledger.Posting) bool { return p.Account == ledger.AccountOpening }) {
					reopened[v] = true
				}
			case ledger.KindAdjust:
				v.noteDip(dip{Time: e.EventTime, Gap: amount, Seq: e.Seq})
			}
		}
	}
	for v, evidence := range measured {
		t.takeInTemperature(v, evidence)
		if !at.Before(v.Count.Time) || reopened[v] {
			t.forgetBackDated(v)
			v.Count.Time = at
		}
		t.touchVessel(v)
	}
	if at.After(t.progress.Counted) {
		t.progress.Counted = at
	}
	if t.progress.Epoch == 0 {
		for v := range reopened {
			v.Counted = measured[v] != nil
		}
		return
	}
	for v := range net {
		v.Counted = true
	}
	for _, v := range slices.SortedFunc(maps.Keys(reopened), func(a, b *vessel) int { return cmp.Compare(a.ID, b.ID) }) {
		// What happened between an earlier count and the first snapshot is in no log.
		if at.Before(t.progress.Captured) {
			t.raiseDifference(v, 0)
		} else {
			t.clearDifference(v)
		}
	}
}

// takeInSubject registers what a file says of a vessel or lot, beyond what the app does.
func (t *Translator) takeInSubject(described ledger.Subject) {
	r := t.lots
	if described.Type == ledger.SubjectVessel {
		r = t.vessels
	}
	s := r.byID[described.ID]
	if s == nil {
		s = &subject{}
	}
	known := s.Subject
	if s.Given != nil {
		known = facts.Without(known, *s.Given)
	}
	s.Subject, s.Given = described, new(facts.Without(described, known))
	r.enter(s)
	t.unsaved.subjects[s] = struct{}{}
}

// takeInTemperature notes whether a count has left a vessel's book at 20 °C.
func (t *Translator) takeInTemperature(v *vessel, evidence *ledger.Evidence) {
	switch celsius := evidence.Temperature; {
	case evidence.Correction == ledger.Assumed && t.progress.Epoch == 0:
		v.Corrected, v.Agreed = 0, nil
	case evidence.Correction == ledger.Corrected && celsius != nil && (v.Corrected < 1 || v.Gauge() == 0):
		v.Corrected, v.Agreed = 1, celsius
		v.Tolerated = v.Book() - share.Scale(v.Gauge(), t.factor(&leg{vessel: v, Celsius: celsius}))
	}
}
