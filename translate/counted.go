package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/facts"
	"github.com/cellarledger/cellarledger/internal/suggest"
	"github.com/cellarledger/cellarledger/ledger"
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
	s := Scale{Corrected: v.Corrected, Tolerance: t.plan.mapping.DipTolerance + v.thermalShare(celsius)}
	s.InSource = v.subject != nil && !v.unbound()
	if celsius == nil && v.Corrected > 0 && v.gauge() == 0 {
		celsius = v.Agreed
	}
	if s.Factor = t.factor(&leg{vessel: v}); celsius != nil {
		s.Factor = factorAt(*celsius, *cmp.Or(alcohol, new(defaultAlcohol)))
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
			v := t.vesselByID(e.Reading.VesselID)
			if measured[v] = &e.Evidence; reopened[v] { // No adjust follows.
				v.noteDip(dip{Time: e.EventTime, Gap: net[v], Seq: e.Seq})
			}
		}
		for v, amount := range t.amounts(e) {
			switch e.Kind {
			case ledger.KindOpeningBalance:
				if measured[v], reopened[v] = &e.Evidence, true; t.progress.Opened.IsZero() || e.EventTime.Before(t.progress.Opened) {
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
		t.unsaved.vessels[v] = struct{}{}
	}
	if t.progress.Epoch == 0 {
		for v := range reopened {
			v.Counted = measured[v] != nil
		}
		return
	}
	for _, s := range t.vessels.sorted() {
		v := t.vessel(s)
		if _, moved := net[v]; moved {
			v.Counted = true
		}
		// What happened between an earlier count and the first snapshot is in no log.
		if reopened[v] && at.Before(t.progress.Captured) {
			t.raiseDifference(v, 0)
		} else if reopened[v] {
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
	case evidence.Correction == ledger.Corrected && celsius != nil && (v.Corrected < 1 || v.gauge() == 0):
		v.Corrected, v.Agreed = 1, celsius
		v.Tolerated = v.book() - scale(v.gauge(), t.factor(&leg{vessel: v, Celsius: celsius}))
	}
}

// meet takes a vessel's rows in a first snapshot that comes after an opening file.
// The book stays as it is, and a difference comes up for review.
func (t *Translator) meet(l *leg) {
	v, factor := l.vessel, 1.0
	if v.Corrected > 0 {
		factor = t.factor(&leg{vessel: v, Lots: l.Lots, Celsius: cmp.Or(l.Celsius, v.Agreed)})
	}
	stored := scale(l.Change, factor)
	v.regauge(l.Lots)
	v.Tolerated, v.Counted = v.book()-stored, true
	if v.astray() {
		e := t.event(ledger.KindRelabel, l.At, remarks{})
		e.Basis, e.EventTime, e.Evidence.Rule = ledger.Inferred, l.At.Time, ruleAppsLots
		if e.Postings = t.post(v, nil, 0); len(e.Postings) > 0 {
			l.cite(e)
			t.emit(e)
		}
	}
	t.raiseDifference(v, v.allowance(l.Celsius, stored))
}

// astray reports whether the book has wine under a lot that the app has not.
func (v *vessel) astray() bool {
	return v.gauge() != 0 && slices.ContainsFunc(v.Holdings, func(h holding) bool { return h.Gauge == 0 && h.Book != 0 })
}

// raiseDifference asks a person to choose between the opening file and the app.
func (t *Translator) raiseDifference(v *vessel, allowance ledger.Volume) {
	t.clearDifference(v)
	gap := v.Tolerated
	if gap.Abs() <= max(hair, allowance) {
		return
	}
	op := &Operation{Kind: ledger.KindAdjust, Volume: gap.Abs(), Time: t.progress.Captured, LotID: t.newLeg(v, nil).mainLot()}
	if gap > 0 {
		op.FromID, op.From = v.ID, v.Name
	} else {
		op.ToID, op.To = v.ID, v.Name
	}
	message := fmt.Sprintf("%s holds %s by the opening count, and %s by the app. The book keeps the count. "+
		"If that is right, type it into the app; if the app is right, approve this.", v.Name, litres(v.book()), litres(v.book()-gap))
	if v.unbound() {
		message = fmt.Sprintf("%s holds %s by the opening count, and the app has no vessel of that name%s. "+
			"Load a corrected file, or approve this to write the wine off.", v.Name, litres(v.book()), t.nearestBound(v.Name))
	}
	v.Raised = append(v.Raised, OpeningDiffers)
	t.raise(Finding{Kind: OpeningDiffers, Time: t.progress.Captured, Message: message, Operation: op}, v, v.ID)
}

// mostCompared keeps a file in which no name fits from taking minutes.
const mostCompared = 2000

func (t *Translator) nearestBound(name string) string {
	if len(t.vessels.byID) > mostCompared {
		return ""
	}
	var names []string
	for _, s := range t.vessels.byID {
		if s.Given == nil {
			names = append(names, s.Name)
		}
	}
	if near := suggest.Nearest(name, names, 3); len(near) > 0 {
		return " (the nearest are " + strings.Join(near, ", ") + ")"
	}
	return ""
}

// raiseUncounted points to wine that the app has in a vessel which the opening file left out.
func (t *Translator) raiseUncounted(v *vessel) {
	v.Raised = append(v.Raised, OpeningDiffers)
	t.raise(Finding{Kind: OpeningDiffers, Time: t.progress.Captured, Message: fmt.Sprintf(
		"%s is not in the opening file, and was opened with the app's %s. If it was counted under another name, load a corrected file.",
		v.Name, litres(v.book()))}, v, v.ID)
}

func (t *Translator) clearDifference(v *vessel) {
	if at := slices.Index(v.Raised, OpeningDiffers); at >= 0 {
		v.Raised = slices.Delete(v.Raised, at, at+1)
		t.ledger.Clear(findingID(OpeningDiffers, v.ID))
	}
	t.unsaved.vessels[v] = struct{}{}
}

// typesCount reports whether a leg brings the app to what was counted. Such legs
// come in a rush, and those that happen to cancel are no movement.
func (t *Translator) typesCount(l *leg) bool {
	v := l.vessel
	if !v.Counted || l.Change == 0 {
		return false
	}
	typed := scale(l.Before+l.Change, t.factor(l))
	rounding := max(hair, v.allowance(l.Celsius, typed), ledger.Litre)
	return (typed - v.book()).Abs() <= max(hair, min(rounding, l.Change.Abs()/4))
}

// settleCount is called when a reading has brought the app and the book together.
func (t *Translator) settleCount(l *leg) {
	v := l.vessel
	if t.clearDifference(v); v.Counted && v.astray() {
		t.postRelabel(l, nil, ruleAppsLots)
	}
	v.Counted = false
}
