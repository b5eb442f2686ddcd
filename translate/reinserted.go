package translate

import (
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

// A log that is emptied and loaded again brings its old rows as new ones. Asking the
// ledger about every new row would be slow, so that is done only from when a log has
// lost rows until it brings new work again.

func (t *Translator) noteEmptied(table string) {
	if !slices.Contains(t.progress.Emptied, table) {
		t.progress.Emptied = append(t.progress.Emptied, table)
	}
}

// endEmptied is called when a row that may have been an old one has moved wine.
func (t *Translator) endEmptied(m *movement) {
	if t.progress.Reload == nil {
		t.progress.Emptied = slices.DeleteFunc(t.progress.Emptied, func(table string) bool { return table == m.Cites[0].Table })
	}
}

// inserted returns the movement that a new row of a log calls for, or nil.
func (t *Translator) inserted(r *mapping.LogRow) *movement {
	if t.window.operations[rowName{r.Table.Name, r.Key}] != nil {
		t.noteEmptied(r.Table.Name)
	}
	if !slices.Contains(t.progress.Emptied, r.Table.Name) {
		return t.operation(r, false)
	}
	if t.seenBefore(r) {
		return t.amend(r)
	}
	m := t.operation(r, false)
	if m != nil {
		m.Reloaded = true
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

// isOld reports whether an operation that moved nothing may be from before the ledger.
func (t *Translator) isOld(m *movement) bool {
	at, _ := t.eventTime(m.Said.Time, m.At.Time)
	return m.Reloaded && (m.Said.Time == "" || !at.After(t.progress.Opened))
}
