package app

import (
	"slices"

	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// App holds the rows of one shape, and changes them entry by entry.
type App struct {
	store   store
	lastJob []*record // its rows in the log, which the next entry may amend
	logRows int
	// counters says that every other voiding is a row with negative litres.
	counters bool
}

// Work is what one entry does to the tables.
type Work struct {
	Entry *cellar.Entry
	forms []form
	log   []Statement
}

// New returns an app, and the statements that fill its tables with a cellar's books.
func New(shape Shape, books []cellar.Leg) (*App, []Statement) {
	a := &App{store: shape.store(), counters: shape == Tanks || shape == Occupancy}
	return a, a.store.open(books)
}

// Enter takes a cellar's next entry, and may put it in the log of work. One that
// amends a job is logged if the job was.
func (a *App) Enter(e *cellar.Entry, log bool) Work {
	work := Work{Entry: e, forms: a.store.save(e)}
	switch e.Act {
	case cellar.Enter:
		a.lastJob = nil
		if !log {
			break
		}
		a.lastJob, work.log = a.insertLog(e)
	case cellar.Correct:
		right := a.store.log(e)
		for i, r := range a.lastJob {
			right[i].row[0] = r.key()
			work.log = append(work.log, r.replace(right[i].row))
		}
	case cellar.Void:
		if a.counters && a.lastJob != nil && e.Job%2 == 1 {
			_, work.log = a.insertLog(negated(e))
			break
		}
		for _, r := range a.lastJob {
			work.log = append(work.log, a.store.void(r, e))
		}
	}
	return work
}

func (a *App) insertLog(e *cellar.Entry) (rows []*record, inserts []Statement) {
	for _, r := range a.store.log(e) {
		a.logRows++
		r.row[0] = integer(a.logRows)
		row, insert := r.table.insert(r.row...)
		rows, inserts = append(rows, row), append(inserts, insert)
	}
	return rows, inserts
}

// negated returns the counter-entry of an entry.
func negated(e *cellar.Entry) *cellar.Entry {
	counter := *e
	counter.Lines = slices.Clone(e.Lines)
	for i, line := range e.Lines {
		counter.Lines[i].Volume, counter.Lines[i].Loss = -line.Volume, -line.Loss
	}
	return &counter
}

// Logged reports whether the work touches the log.
func (w *Work) Logged() bool { return len(w.log) > 0 }

// Statements returns all of the work, the log first.
func (w *Work) Statements() []Statement {
	statements := append([]Statement(nil), w.log...)
	for _, f := range w.forms {
		statements = append(statements, f.statements...)
	}
	return statements
}

// Wrote reports whether the work inserted or changed a row of the log.
func (w *Work) Wrote(table, key string) bool {
	return slices.ContainsFunc(w.log, func(s Statement) bool { return s.table.Name == table && s.after != nil && s.after[0].Text == key })
}
