package app

import (
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// WithReloads adds to an app's commits a restore from a dump in about every sixth week:
// at night every row is deleted, and twenty minutes later all are inserted again.
func WithReloads(opening []Statement, transactions []Transaction) (all []Transaction) {
	const every, pause = 40 * 24 * time.Hour, 20 * time.Minute
	var rows dump
	rows.apply(opening)
	next := cellar.Opened.Add(every + time.Hour)
	for i, transaction := range transactions {
		if transaction.Time.After(next) {
			// It waits for another night if someone is still typing.
			if next.Sub(transactions[max(0, i-1)].Time) > time.Hour && transaction.Time.Sub(next) > 2*time.Hour {
				work := &Work{Entry: &cellar.Entry{Act: cellar.Enter, Kind: cellar.Reload}}
				deletes, inserts := rows.reload()
				all = append(all, Transaction{next, deletes, work}, Transaction{next.Add(pause), inserts, work})
			}
			next = next.Add(every)
		}
		rows.apply(transaction.Statements)
		all = append(all, transaction)
	}
	return all
}

// dump is an app's rows, in the order in which they were inserted. A deleted one has no values.
type dump struct {
	rows  []*record
	byKey map[[2]string]*record
}

func (d *dump) apply(statements []Statement) {
	if d.byKey == nil {
		d.byKey = map[[2]string]*record{}
	}
	for _, s := range statements {
		if s.before != nil {
			d.byKey[[2]string{s.table.Name, s.before[0].Text}].row = s.after
			continue
		}
		r := &record{s.table, s.after}
		d.rows, d.byKey[[2]string{s.table.Name, r.key().Text}] = append(d.rows, r), r
	}
}

func (d *dump) reload() (deletes, inserts []Statement) {
	for _, r := range d.rows {
		if r.row != nil {
			deletes = append(deletes, Statement{table: r.table, before: r.row})
			inserts = append(inserts, r.table.add(r.row...))
		}
	}
	return deletes, inserts
}
