package app

import (
	"math/rand/v2"

	"github.com/cellarledger/cellarledger/internal/sim/cellar"
)

// App holds the rows of one shape, and changes them entry by entry.
type App struct {
	store  store
	share  float64
	random *rand.Rand

	lastJob []*record // its rows in the log, which the next entry may amend
	logged  int
}

// Work is what one entry does to the tables.
type Work struct {
	Entry *cellar.Entry
	forms []form
	log   []Statement
}

// New returns an app in which a share of the jobs, from 0 to 1, reach the log of
// work, and the statements that fill its tables with a cellar's books.
func New(shape Shape, share float64, seed uint64, books []cellar.Leg) (*App, []Statement) {
	a := &App{store: shape.store(), share: share, random: rand.New(rand.NewPCG(seed, 1))}
	return a, a.store.open(books)
}

// Enter takes a cellar's next entry.
func (a *App) Enter(e *cellar.Entry) Work {
	work := Work{Entry: e, forms: a.store.save(e)}
	switch e.Act {
	case cellar.Enter:
		a.lastJob = nil
		if a.random.Float64() >= a.share {
			break
		}
		for _, r := range a.store.log(e) {
			a.logged++
			r.row[0] = integer(a.logged)
			row, insert := r.table.insert(r.row...)
			a.lastJob, work.log = append(a.lastJob, row), append(work.log, insert)
		}
	case cellar.Correct:
		right := a.store.log(e)
		for i, r := range a.lastJob {
			right[i].row[0] = r.key()
			work.log = append(work.log, r.replace(right[i].row))
		}
	case cellar.Void:
		for _, r := range a.lastJob {
			work.log = append(work.log, a.store.void(r, e))
		}
	}
	return work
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
