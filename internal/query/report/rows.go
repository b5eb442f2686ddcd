package report

import (
	"iter"
	"maps"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// Row is a row of the register as it is written out.
type Row struct {
	Type RowType
	// Entry has only its Group and Time in a row that gives a stock.
	Entry
	// Balance is the account's after the row.
	Balance ledger.Volume
}

// RowType says what a [Row] is. An account has them in this order.
type RowType string

// The types of row.
const (
	OpeningRow   RowType = "opening"
	EntryRow     RowType = "entry"
	ClosingRow   RowType = "closing"
	AmendmentRow RowType = "amendment"
	AmendedRow   RowType = "amended_closing"
)

// Rows writes a register out account by account, each with its amendments after it.
func Rows(w *Worksheet[Register]) iter.Seq[Row] {
	accounts, amendments := map[string]*Account{}, map[string][]Entry{}
	for _, e := range w.Amendments {
		accounts[e.Group], amendments[e.Group] = &Account{Name: e.Group}, append(amendments[e.Group], e)
	}
	for _, account := range w.Report.Accounts {
		accounts[account.Name] = account
	}
	period := w.Report.Period
	return func(yield func(Row) bool) {
		for _, name := range slices.Sorted(maps.Keys(accounts)) {
			account, first, last := accounts[name], Entry{Group: name, Time: period.From}, Entry{Group: name, Time: period.Last()}
			balance := account.Opening
			give := func(t RowType, entries ...Entry) bool {
				for _, e := range entries {
					balance += e.Volume
					if !yield(Row{t, e, balance}) {
						return false
					}
				}
				return true
			}
			if !give(OpeningRow, first) || !give(EntryRow, account.Entries...) || !give(ClosingRow, last) {
				return
			}
			if len(amendments[name]) > 0 && (!give(AmendmentRow, amendments[name]...) || !give(AmendedRow, last)) {
				return
			}
		}
	}
}
