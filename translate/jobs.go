package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/match"
)

// job is legs that the matcher has found to belong together, in the source's order.
type job struct {
	kind ledger.Kind
	legs []*leg
}

// findJobs asks the matcher about some legs. Changes that were read a moment ago are
// rivals for them, and a job that needs one of those is left to review. One leg may be
// known to be part of a movement.
func (t *Translator) findJobs(legs []*leg, at *commit, known *leg) (jobs []job) {
	legs = slices.DeleteFunc(legs, func(l *leg) bool { return equal(l.Change, 0) })
	if falls, rises := fallsAndRises(legs); len(falls) == 0 || len(rises) == 0 {
		return nil
	}
	changes := slices.Clone(t.progress.Read)
	read := len(changes)
	for _, l := range legs {
		change := t.changeOf(l)
		if l == known {
			change = noDip(change)
		}
		changes = append(changes, change)
	}
	for _, found := range match.Find(changes, nil, t.setting(at)).Jobs {
		if found.Changes[0] < read {
			continue
		}
		j := job{kind: found.Kind}
		for _, i := range found.Changes {
			j.legs = append(j.legs, legs[i-read])
		}
		jobs = append(jobs, j)
	}
	return jobs
}

func (t *Translator) setting(at *commit) match.Setting {
	pairing := t.plan.Mapping.Pairing
	setting := match.Setting{Source: match.Log, Window: pairing.Window, Tolerance: pairing.Tolerance}
	if at.ofVersions() {
		setting.Source = match.Versions
	}
	return setting
}

func (s *commit) when() match.When {
	return match.When{Commit: s.N, Earliest: s.earliest(), Latest: s.Clock}
}

// changeOf describes a leg to the matcher.
func (t *Translator) changeOf(l *leg) match.Change {
	v := l.vessel
	c := match.Change{
		Vessel: v.ID, Before: l.Before, Amount: l.Change, Class: v.Class, Ullage: l.ullage(),
		Lot: l.movedLot(), Operator: l.Said.Operator, Note: l.Said.Note, When: l.At.when(),
	}
	if v.Capacity != nil {
		c.Capacity = *v.Capacity
	}
	if len(l.Held) > 0 {
		c.Held = l.Held[0]
	}
	if lot := t.lots.byID[c.Lot]; lot != nil {
		c.Variety = facts.Attribute(lot.Subject, facts.Variety)
		c.NewLot = !lot.FirstHeld.IsZero() && l.At.earliest().Sub(lot.FirstHeld) <= t.plan.Mapping.Pairing.Window
	}
	return c
}

// noDip makes a change look like the whole of its vessel, for one that the app says is work.
func noDip(c match.Change) match.Change {
	c.Before, c.NewLot = max(0, -c.Amount), true
	return c
}

// ullage is how much the vessel's last reading before a leg found missing.
func (l *leg) ullage() ledger.Volume {
	if before := l.queued.Prev(); before != nil {
		return max(0, -before.Value.(*leg).Change)
	}
	if dips := l.vessel.Dips; len(dips) > 0 {
		return max(0, -dips[len(dips)-1].Gap)
	}
	return 0
}

// mostRead is how many readings the matcher is reminded of.
const mostRead = 16

// noteRead remembers a leg that no job was found for.
func (t *Translator) noteRead(l *leg) {
	read := t.progress.Read
	read = append(read, t.changeOf(l))
	t.progress.Read = read[max(0, len(read)-mostRead):]
}

// forgetRead drops the readings that are more than a window before a commit.
func (t *Translator) forgetRead(at *commit) {
	t.progress.Read = slices.DeleteFunc(t.progress.Read, func(c match.Change) bool {
		return at.earliest().Sub(c.When.Latest) > t.plan.Mapping.Pairing.Window
	})
}
