package translate

import (
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/book"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// snapshot is set while the transaction under way is a snapshot of the source.
type snapshot struct {
	// stocks are what the rows held before, for those that cannot be read now.
	stocks map[rowName][]mapping.Stock
	reason string
	// afterFile says that this is the first, and that a file has opened the ledger.
	afterFile bool
	past      Past
	unread    []unreadRow
}

// BeginSnapshot closes the open windows, and says that the next transaction holds
// every row of the source, under a plan that may be a new one. The first snapshot
// gives the opening balances. A later one gives an adjust for each difference, with
// a reason that names the capture gap.
func (t *Translator) BeginSnapshot(plan *mapping.Plan) {
	_ = t.Flush() // Apply returns the error again.
	t.endReload()
	t.snapshot = &snapshot{stocks: map[rowName][]mapping.Stock{}}
	for _, r := range t.mirror.Sorted() {
		t.snapshot.stocks[rowName{r.Table.Name, r.Key}] = r.Stock
		t.unsaved.row(r)
		for i, s := range r.Stock {
			if s.Unbookable {
				t.ledger.Clear(findingID(Unbookable, r.Table.Name, r.Key, fmt.Sprint(i)))
			}
		}
	}
	for _, s := range t.vessels.sorted() {
		v := t.vessel(s)
		t.change(v)
		v.Unshelve()
		for i := range v.Holdings {
			v.Holdings[i].Stored = 0
		}
	}
	t.snapshot.reason = "capture gap after " + t.progress.Clock.Add(-t.progress.Skew).In(plan.Zone).Format("2006-01-02 15:04 MST")
	t.plan, t.mirror = plan, mapping.NewMirror(plan.Zone)
}

// opening reports whether the transaction under way gives the opening balances.
func (t *Translator) opening() bool { return t.snapshot != nil && t.progress.Epoch == 1 }

func (t *Translator) beginEpoch() {
	// The server may be another one now, with another clock.
	t.progress.Epoch, t.progress.Clock = t.progress.Epoch+1, t.now.Time
	t.progress.Skew, t.progress.Read = 0, nil
	if !t.opening() {
		return
	}
	t.progress.Captured = t.now.Time
	if !t.progress.Opened.IsZero() {
		t.snapshot.afterFile = true
		return
	}
	t.progress.Opened = t.now.Time
	if at := t.plan.Mapping.OpeningAt; at.After(t.now.Time) && t.err == nil {
		t.err = &mapping.Error{Path: "opening_at", Problem: fmt.Sprintf("%s is after the snapshot: give an earlier time, or leave it out", at.Format(time.DateTime))}
	} else if !at.IsZero() {
		t.progress.Opened = at.UTC()
	}
}

// checkLinks refuses opening balances in which all of a table's wine lies in vessels
// that it does not list. The mapping then points to the wrong column, and opening
// balances are for good.
func (t *Translator) checkLinks(legs []*leg) {
	found, strays := map[string]bool{}, map[string]int{}
	for _, l := range legs {
		if in := l.vessel.Target.Table; l.Change != 0 && in != "" {
			found[in], strays[in] = found[in] || l.vessel.Listed, strays[in]+1
		}
	}
	for _, l := range legs {
		if at := l.vessel.Target; l.Change != 0 && !found[at.Table] && strays[at.Table] > 1 {
			t.fail(&mapping.Error{Path: "volumes", Problem: fmt.Sprintf(
				"no row with wine points to a row of %s, which has no key such as %.60q: `vessel` must be the column that holds that table's key", at.Table, at.Key)})
		}
	}
}

func (t *Translator) settleSnapshot(legs []*leg) {
	if t.opening() {
		t.checkLinks(legs)
	}
	for _, l := range legs {
		switch {
		case !t.opening() && l.vessel.ungauged:
			t.meet(l)
		case !t.opening():
			l.Rest, l.RowOpened = t.snapshot.reason, true
			t.readRest(l)
		case t.progress.Signed || l.vessel.Counted:
			t.meet(l)
		case !l.vessel.unbound():
			t.open(l)
		}
	}
	for _, v := range t.changed {
		v.ungauged = false
	}
}

func (t *Translator) open(l *leg) {
	v := l.vessel
	volume := share.Scale(l.Change, t.factor(l))
	if l.Celsius != nil {
		v.Corrected, v.Agreed = 1, l.Celsius
	}
	e := t.openingEvent(l, l.Lots, volume)
	if t.snapshot.afterFile {
		e.EventTime = l.At.Time
		if volume != 0 {
			t.raiseUncounted(v)
		}
	}
	if seq := t.emit(e); volume != 0 {
		v.Opening = seq
	}
}

func (t *Translator) openingEvent(l *leg, lots []book.Portion, volume ledger.Volume) *ledger.Event {
	v := l.vessel
	e := t.event(ledger.KindOpeningBalance, l.At, mapping.Said{})
	e.Postings = t.post(v, lots, volume)
	if len(e.Postings) == 0 {
		e.Postings = []ledger.Posting{t.posting(v, "", 0)}
	}
	e.Postings = append(e.Postings, ledger.Posting{Account: ledger.AccountOpening, Volume: -volume})
	l.cite(e)
	setCorrection(e, v.Corrected, l.Celsius)
	return e
}
