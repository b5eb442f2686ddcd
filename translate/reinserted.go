package translate

import (
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// A log that is emptied and loaded again brings its old rows as new ones. Asking the
// ledger about every new row would be slow, so that is done only from when a log has
// lost rows until it brings new work again.

// noteEmptied notes that a log has lost rows: all that it had up to a time, if that is not zero.
func (t *Translator) noteEmptied(table string, upTo time.Time) {
	if t.progress.Emptied == nil {
		t.progress.Emptied = map[string]time.Time{}
	}
	if earlier, known := t.progress.Emptied[table]; !known || upTo.After(earlier) {
		t.progress.Emptied[table] = upTo
	}
}

// endEmptied is called when a row that may have been an old one has moved wine.
func (t *Translator) endEmptied(m *movement) {
	if t.progress.Reload == nil {
		delete(t.progress.Emptied, m.Cites[0].Table)
	}
}

// inserted returns the movement that a new row of a log calls for, or nil.
func (t *Translator) inserted(r *mapping.LogRow) *movement {
	if t.window.operations[rowName{r.Table.Name, r.Key}] != nil {
		t.noteEmptied(r.Table.Name, time.Time{})
	}
	upTo, emptied := t.progress.Emptied[r.Table.Name]
	if !emptied {
		return t.operation(r, false)
	}
	if t.seenBefore(r) {
		return t.amend(r)
	}
	m := t.operation(r, false)
	if m != nil {
		at, dated := t.plausibleTime(m.Said.Time, m.At.Time)
		m.Reloaded, m.Old = true, !dated || at.Before(upTo) || at.Before(t.progress.Opened)
	}
	return m
}

// seenBefore reports whether an inserted row is one that has been booked or is waiting,
// and not other work under a key that is used again.
func (t *Translator) seenBefore(r *mapping.LogRow) bool {
	var cited ledger.Row
	if waiting := t.window.operations[rowName{r.Table.Name, r.Key}]; waiting != nil {
		cited = waiting.citation(r).row()
	}
	if booked := t.bookedBy(r); len(cited.Columns) == 0 && len(booked) > 0 {
		cited = citedRow(&booked[0], r)
	}
	if len(cited.Columns) == 0 {
		return false
	}
	was, _ := t.state(r.Table, r.Recall(cited))
	now, _ := t.state(r.Table, r.Values.Unpack())
	if was.Said.Time != "" { // Its figure may have been corrected meanwhile.
		was.Volume, was.Loss = now.Volume, now.Loss
	}
	return was.Said.Time == now.Said.Time && was.SameWine(now)
}
