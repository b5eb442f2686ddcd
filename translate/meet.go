package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// meet takes a vessel's rows in a first snapshot that comes after an opening file.
// The book stays as it is, and a difference comes up for review.
func (t *Translator) meet(l *leg) {
	v, factor := l.vessel, 1.0
	if v.Corrected > 0 {
		factor = t.factor(&leg{vessel: v, Lots: l.Lots, Celsius: cmp.Or(l.Celsius, v.Agreed)})
	}
	stored := share.Scale(l.Change, factor)
	v.Regauge(l.Lots)
	v.Tolerated, v.Counted = v.Book()-stored, true
	if v.hasStrayLot() {
		e := t.event(ledger.KindRelabel, l.At, mapping.Said{})
		e.Basis, e.EventTime, e.Evidence.Rule = ledger.Inferred, l.At.Time, ruleAppsLots
		e.Postings = t.post(v, nil, 0)
		if len(e.Postings) > 0 {
			l.cite(e)
			t.emit(e)
		}
	}
	t.raiseDifference(v, v.Allowance(l.Celsius, stored))
}

// hasStrayLot reports whether the book has wine under a lot that the app has not.
func (v *vessel) hasStrayLot() bool {
	return v.Gauge() != 0 && slices.ContainsFunc(v.Holdings, func(h book.Holding) bool { return h.Gauge == 0 && h.Book != 0 })
}

// raiseDifference asks a person to choose between the opening file and the app.
func (t *Translator) raiseDifference(v *vessel, allowance ledger.Volume) {
	t.clearDifference(v)
	gap := v.Tolerated
	if gap.Abs() <= max(share.Hair, allowance) {
		return
	}
	op := &Operation{Kind: ledger.KindAdjust, Volume: gap.Abs(), Time: t.progress.Captured, LotID: t.newLeg(v, nil).mainLot()}
	if gap > 0 {
		op.FromID, op.From = v.ID, v.Name
	} else {
		op.ToID, op.To = v.ID, v.Name
	}
	message := fmt.Sprintf("%s holds %s by the opening count, and %s by the app. The book keeps the count. "+
		"If that is right, type it into the app; if the app is right, approve this.", v.Name, t.spell(v.Book()), t.spell(v.Book()-gap))
	if v.unbound() {
		message = fmt.Sprintf("%s holds %s by the opening count, and the app has no vessel of that name%s. "+
			"Before sign-off, load a corrected file; or approve this to write the wine off.", v.Name, t.spell(v.Book()), t.nearestBound(v.Name))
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
		v.Name, t.spell(v.Book()))}, v, v.ID)
}

func (t *Translator) clearDifference(v *vessel) {
	if at := slices.Index(v.Raised, OpeningDiffers); at >= 0 {
		v.Raised = slices.Delete(v.Raised, at, at+1)
		t.ledger.Clear(findingID(OpeningDiffers, v.ID))
	}
	t.touchVessel(v)
}
