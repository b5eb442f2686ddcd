package translate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
	"github.com/cellarledger/cellarledger/translate/match"
)

// A job may draw its wine on one day and deliver it on another. In between, the wine
// lies in a vessel of the ledger's own, which the app knows nothing of.

// InWork begins the name and id of such a vessel.
const InWork = "(in work)"

const ruleLeftInWork = "the job delivered this much less or more than it drew"

// work is the state of a job whose rows come at different times, and whose wine is in no vessel
// meanwhile. It is in the app's litres.
type work struct {
	Drawn     ledger.Volume `json:"drawn,omitempty"`
	Delivered ledger.Volume `json:"delivered,omitempty"`
	// Since is when it first delivered, if that came before it drew.
	Since time.Time `json:"since,omitzero"`
	// Closed is the event that wrote off what was left, and Left is how much that was.
	Closed int64         `json:"closed,omitempty"`
	Left   ledger.Volume `json:"left,omitempty"`
	// Raised says that a finding tells of what is still in work.
	Raised bool `json:"raised,omitempty"`
}

func workID(job string) string { return ledger.Cut(strings.TrimSuffix(InWork+"/"+job, "/")) }

// IsInWork reports whether a vessel's id is that of a job's wine in work.
func IsInWork(vesselID string) bool { return strings.HasPrefix(vesselID, InWork) }

// begunJob returns the vessel of a job, or nil if it has none yet.
func (t *Translator) begunJob(job string) *vessel {
	id := workID(job)
	others := t.vessels.spellings.of(mapping.Target{Table: InWork, Key: id}, t.plan.Jobs)
	slices.Sort(others)
	for _, spelling := range append([]string{id}, others...) {
		if v := t.vesselByID(spelling); v != nil {
			return v
		}
	}
	return nil
}

// workVessel returns the vessel of a job, which it makes if need be.
func (t *Translator) workVessel(job string, at *commit) *vessel {
	if v := t.begunJob(job); v != nil {
		return v
	}
	s := &subject{Subject: ledger.Subject{
		Type: ledger.SubjectVessel, ID: workID(job), Name: ledger.Cut(strings.TrimSpace(InWork + " " + job)), Removed: true,
	}}
	t.vessels.enter(s)
	v := t.vessel(s)
	v.Work = &work{}
	t.list(v, true, at)
	return v
}

// list describes a job's vessel as there or gone, so that only open jobs are among the vessels.
func (t *Translator) list(v *vessel, there bool, at *commit) {
	t.touchVessel(v)
	if v.Removed != there {
		return
	}
	v.Removed = !there
	t.unsaved.subjects[v.subject] = struct{}{}
	e := t.event(ledger.KindDescribe, at, mapping.Said{})
	e.Subject = new(v.Subject)
	t.emit(e)
}

// resumeWork makes ready for a movement that pours into or draws from a job's vessel. It
// returns the latest time that the movement may have, or zero.
func (t *Translator) resumeWork(m *movement) (latest time.Time) {
	for i := range m.Sides {
		s := &m.Sides[i]
		v, w := s.vessel, s.vessel.Work
		if w == nil {
			continue
		}
		t.list(v, true, m.At)
		t.reopen(v, m)
		direct := m.passedBy()
		w.Drawn += direct + max(0, s.Amount) + min(0, s.Undo)
		w.Delivered += direct + max(0, -s.Amount) - max(0, s.Undo)
		switch at, _ := t.eventTime(m.Said.Time, m.At.Time); {
		case s.Amount < 0 && w.Drawn == 0 && w.Since.IsZero():
			w.Since = at
		case s.Amount > 0 && w.Since.After(t.progress.Opened):
			latest = w.Since.Add(-time.Microsecond) // Wine is drawn before it is delivered.
		}
	}
	return latest
}

// passedBy is how much of a movement went straight from one of the app's vessels to another.
func (m *movement) passedBy() ledger.Volume {
	var out, in ledger.Volume
	for _, s := range m.Sides {
		if s.vessel.Work == nil {
			out, in = out+max(0, -s.Amount), in+max(0, s.Amount)
		}
	}
	return min(out, in)
}

// reopen takes back what was written off when a job seemed to be finished.
func (t *Translator) reopen(v *vessel, m *movement) {
	w := v.Work
	if w.Closed == 0 {
		return
	}
	if closing := t.standing(w.Closed); closing != nil {
		reversal := t.reversal(closing, m, "the job went on")
		for _, p := range reversal.Postings {
			if p.VesselID == v.ID {
				v.Holding(p.LotID).Book += p.Volume
			}
		}
		v.Regauge([]book.Portion{{Lot: reversal.Postings[0].LotID, Volume: w.Left}})
		t.emit(reversal)
	}
	w.Closed, w.Left = 0, 0
}

// pauseWork follows each movement of a job. Once the job has delivered all but its lees, those are a loss.
func (t *Translator) pauseWork(l *leg) {
	v, w := l.vessel, l.vessel.Work
	left := v.Gauge()
	finished := !t.history.goesOn(v) && w.Delivered > 0 && left >= -t.tolerance().slack(w.Drawn) && left <= share.Scale(w.Drawn, match.LeesShare)
	if left != 0 && !finished {
		t.raiseIfUnfinished(l)
		return
	}
	if w.Raised {
		w.Raised = false
		t.ledger.Clear(findingID(UnstatedGap, v.ID))
	}
	if booked := v.Book(); booked != 0 {
		kind, account := ledger.KindLoss, ledger.AccountLoss
		if booked < 0 {
			kind, account = ledger.KindAdjust, ledger.AccountVariance
		}
		e := t.event(kind, l.At, mapping.Said{Time: l.Said.Time, Note: "left over from the job"})
		e.Basis, e.Evidence.Rule = ledger.Inferred, ruleLeftInWork
		e.Postings = append(t.post(v, l.draw(-left, false, ""), -booked), ledger.Posting{Account: account, Volume: booked})
		w.Closed, w.Left = t.emit(e), left
	}
	t.list(v, false, l.At)
}

// raiseIfUnfinished tells of a job that has both drawn and delivered, by more than its lees apart.
func (t *Translator) raiseIfUnfinished(l *leg) {
	v, w := l.vessel, l.vessel.Work
	if w.Drawn == 0 || w.Delivered == 0 {
		return
	}
	w.Raised = true
	t.raise(Finding{Kind: UnstatedGap, Time: l.At.Time, Message: fmt.Sprintf(
		"A job has drawn %s and delivered %s, so %s lie in %s. If it is finished, correct it in the app, or propose a loss from that vessel.",
		t.spell(w.Drawn), t.spell(w.Delivered), t.spell(v.Gauge()), v.Name)}, v, v.ID)
}
