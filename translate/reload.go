package translate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// A table that is emptied and loaded again is no work. When much of the cellar vanishes
// at once, its vessels are held: no leg is made of their changes. Once rows have come
// back and the load has been quiet for a window, each is compared with what it held.

// hold is the stage of a vessel whose rows have vanished. Nothing is booked for it until they
// come back or a person confirms the loss.
type hold string

const (
	missing hold = "missing"
	back    hold = "back"
)

// reload is a spell in which the app seems to be emptying its tables and filling them again.
type reload struct {
	// At is the latest commit that had a part in it, and Since the time of the first.
	At    *commit   `json:"at"`
	Since time.Time `json:"since"`
	// Due is when the vessels are compared. It is zero until rows come back.
	Due time.Time `json:"due,omitzero"`
}

// fewestUnlisted is how many vessels must go from the app with their wine in them to be much.
const fewestUnlisted = 3

func (tx *transaction) removes() bool {
	return slices.ContainsFunc(tx.legs, func(l *leg) bool { return l.Removed && l.untouched() })
}

// tooManyEmptied reports whether some emptied vessels are more than a job would leave so: most
// of those that had wine, or several that the app does not even list any more.
func (t *Translator) tooManyEmptied(emptied []*vessel) bool {
	unlisted := 0
	for _, v := range emptied {
		if v.Removed {
			unlisted++
		}
	}
	if unlisted >= fewestUnlisted || len(emptied) < 2 {
		return unlisted >= fewestUnlisted
	}
	filled := 0
	for _, s := range t.vessels.byID {
		if s.vessel != nil && s.vessel.Total().Stored > 0 {
			filled++
		}
		if filled >= len(emptied) {
			return false
		}
	}
	return true
}

// vanish reports whether a transaction's legs take away much of the cellar, and do nothing else.
func (t *Translator) vanish(legs []*leg) bool {
	var emptied []*vessel
	for _, l := range legs {
		if !l.Removed {
			return false
		}
		emptied = append(emptied, l.vessel)
	}
	return t.tooManyEmptied(emptied)
}

// wentWithReload reports whether a movement only undoes deleted rows of a log, while much of the
// cellar is vanishing too. That is one table after another being emptied, and no work taken back.
func (t *Translator) wentWithReload(m *movement) bool {
	if m.Kind != "" || len(m.Undoes) == 0 || !m.Undoes[0].Deleted {
		return false
	}
	var emptied []*vessel
	for l := range t.window.removals {
		emptied = append(emptied, l.vessel)
	}
	return t.tooManyEmptied(emptied)
}

// holdVanished takes the removals out of the window and holds their vessels, if they are much.
func (t *Translator) holdVanished(at *commit) {
	var legs []*leg
	var emptied []*vessel
	for l := range t.window.removals {
		if l.next() == nil {
			legs, emptied = append(legs, l), append(emptied, l.vessel)
		}
	}
	if len(legs) == 0 || t.progress.Reload == nil && !t.tooManyEmptied(emptied) {
		return
	}
	slices.SortFunc(legs, func(a, b *leg) int { return cmp.Compare(a.N, b.N) })
	for _, l := range legs {
		for _, p := range l.Lots {
			l.vessel.Holding(p.Lot).Seen -= p.Volume
		}
		t.holdVessel(l.vessel, missing)
		t.close(l)
		t.leave(l)
	}
	if t.progress.Reload == nil {
		t.progress.Reload = &reload{At: at, Since: legs[0].At.Time}
	}
	t.raiseVanished()
}

func (t *Translator) holdVessel(v *vessel, state hold) {
	if v.Hold == "" {
		t.held = append(t.held, v)
	}
	v.Hold = state
	t.touchVessel(v)
}

func (t *Translator) raiseVanished() {
	slices.SortFunc(t.held, func(a, b *vessel) int { return cmp.Compare(a.ID, b.ID) })
	var wine ledger.Volume
	for _, v := range t.held {
		wine += v.Book()
	}
	first := &Operation{Kind: ledger.KindAdjust, Volume: wine}
	for _, v := range t.held[:min(len(t.held), mostParts)] {
		if v.Hold == missing {
			first.Parts = append(first.Parts, Part{v.ID, v.Name, -v.Book()})
		}
	}
	what := t.held[0].Name
	if len(t.held) > 1 {
		what = fmt.Sprintf("%d vessels, %s among them,", len(t.held), what)
	}
	t.raise(Finding{Kind: RowsVanished, Time: t.progress.Reload.Since, Operation: first, Message: fmt.Sprintf(
		"The rows of %s went from the app with %s in them, and nothing says where to. That is taken for a reload: "+
			"the book keeps the wine, and is compared with the rows when they are back. If the wine is really gone, approve this.", what, t.spell(wine))}, nil)
}

// watchReload holds the vessels of the transaction under way, if it brings back rows that had vanished.
func (t *Translator) watchReload() {
	returns := func(v *vessel) bool {
		l := v.lastLeg()
		return v.draft.opened && l != nil && l.Removed && l.untouched()
	}
	if slices.ContainsFunc(t.changed, returns) {
		t.holdVanished(t.now)
	}
	r := t.progress.Reload
	if r == nil || !slices.ContainsFunc(t.changed, func(v *vessel) bool { return v.Hold != "" && v.draft.opened }) {
		return
	}
	for _, v := range t.changed {
		if v.draft.opened {
			t.holdVessel(v, back)
		}
	}
	r.At, r.Due = t.now, t.windows(1, t.now)
	t.schedule(deadline{due: r.Due, reload: r})
}

// compareReloaded lets go of the vessels that are back. Those that are not were emptied
// meanwhile, unless they are still much, or the app does not list them.
func (t *Translator) compareReloaded() {
	absent := slices.DeleteFunc(slices.Clone(t.held), func(v *vessel) bool { return v.Hold == back })
	much := t.tooManyEmptied(absent)
	t.release(func(v *vessel) bool { return v.Hold == back || !much && !v.Removed }, func(legs []*leg) { t.admit(legs, nil) })
}

// ConfirmGone books the wine whose rows have vanished as gone, on a person's word. It
// must not be called between the parts of a transaction.
func (t *Translator) ConfirmGone(by string) error {
	if t.progress.Reload == nil {
		return t.err
	}
	t.release(func(v *vessel) bool { return v.Hold == missing }, func(legs []*leg) {
		for _, l := range legs {
			l.Reading, l.Said = true, mapping.Said{Operator: by, Note: "confirmed as gone"}
		}
		t.enter(t.now, t.now.Clock, legs...)
		for _, l := range legs {
			t.close(l)
		}
		t.bookReady()
	})
	return t.err
}

// release makes legs of what has become of some held vessels, as one transaction.
func (t *Translator) release(frees func(*vessel) bool, take func([]*leg)) {
	r := t.progress.Reload
	at := *r.At
	at.N, t.now = t.number(), &at
	slices.SortFunc(t.held, func(a, b *vessel) int { return cmp.Compare(a.ID, b.ID) })
	t.held = slices.DeleteFunc(t.held, func(v *vessel) bool {
		if !frees(v) {
			return false
		}
		t.change(v).closed, v.Hold = v.Hold == missing, ""
		return true
	})
	if !slices.ContainsFunc(t.held, func(v *vessel) bool { return v.Hold == back }) {
		r.Due = time.Time{}
	}
	if len(t.held) == 0 {
		t.endReload()
	} else {
		t.raiseVanished()
	}
	take(t.legs())
	t.forgetDrafts()
}

func (t *Translator) endReload() {
	if t.progress.Reload == nil {
		return
	}
	for _, v := range t.held {
		v.Hold = ""
	}
	t.held, t.progress.Reload = nil, nil
	t.ledger.Clear(findingID(RowsVanished))
}
