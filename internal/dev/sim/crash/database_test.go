package crash

import (
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/dev/sim/vintage"
)

// history is an app's work. A position in it is a count of transactions.
type history struct {
	tables       []capture.Table
	opening      []app.Statement
	transactions []app.Transaction
	// released says when each is committed by the simulation's clock. The source's own
	// clock runs through the vintage's days meanwhile.
	released []time.Time
}

// database is a history, with what a server keeps for a ledger that reads it.
type database struct {
	*history
	// snapshotAt is the latest position that a snapshot is taken at.
	snapshotAt int

	mu sync.Mutex
	// The log is gone up to confirmed, and has been sent up to sent.
	confirmed, sent int
	reader          *stream
}

func newDatabase(random *rand.Rand, shape app.Shape, script *vintage.Script) *database {
	h := &history{tables: shape.Tables(), opening: script.Opening}
	all := script.Next(120)
	h.transactions = all[:min(len(all), 150)]
	at := time.Now()
	for range h.transactions {
		// In bursts, over about a minute.
		at = at.Add(1 + time.Duration(float64(random.IntN(2))*random.ExpFloat64()*float64(2*time.Minute)/float64(len(h.transactions))))
		h.released = append(h.released, at)
	}
	return &database{history: h, snapshotAt: len(h.transactions)}
}

// copy returns the same history for another ledger, which is to open at a position.
func (d *database) copy(snapshotAt int) *database {
	return &database{history: d.history, snapshotAt: snapshotAt}
}

// end returns the position after the last transaction that is committed by now.
func (h *history) end() int {
	now := time.Now()
	return sort.Search(len(h.released), func(i int) bool { return h.released[i].After(now) })
}

// mark returns a batch without changes just after a transaction.
func (h *history) mark(position int) capture.Batch {
	batch := capture.Batch{Checkpoint: capture.Checkpoint{Position: strconv.Itoa(position)}, Time: cellar.Opened}
	if position > 0 {
		batch.Time = h.transactions[position-1].Time
	}
	return batch
}

// tick returns one for the end of the log, at the source's time now.
func (h *history) tick(end int) capture.Batch {
	tick := h.mark(end)
	tick.CaughtUp = true
	switch {
	case end == len(h.transactions):
		tick.Time = tick.Time.Add(time.Since(h.released[end-1]) * 3600)
	case end > 0:
		share := float64(time.Since(h.released[end-1])) / float64(h.released[end].Sub(h.released[end-1]))
		tick.Time = tick.Time.Add(time.Duration(min(share, 1) * float64(h.transactions[end].Time.Sub(tick.Time))))
	}
	return tick
}

// batch returns the transaction that ends at a position.
func (h *history) batch(position int, tables []capture.Selection) capture.Batch {
	batch := h.mark(position)
	batch.Changes = app.Changes(h.transactions[position-1].Statements, tables, false)
	return batch
}

// rows gives every row as of a position.
func (h *history) rows(position int, tables []capture.Selection, each func(capture.Change) error) error {
	changes := app.Changes(h.opening, tables, true)
	for _, transaction := range h.transactions[:position] {
		changes = append(changes, app.Changes(transaction.Statements, tables, true)...)
	}
	type name struct {
		table int
		key   capture.Value
	}
	var names []name
	rows := map[name]capture.Row{}
	for _, change := range changes {
		row, selection := change.New, tables[change.Table]
		if row == nil {
			row = change.Old
		}
		n := name{change.Table, row[slices.Index(selection.Columns, h.table(selection.Table).Key[0])]}
		if _, seen := rows[n]; !seen {
			names = append(names, n)
		}
		rows[n] = change.New
	}
	for _, n := range names {
		if rows[n] == nil {
			continue
		}
		if err := each(capture.Change{Table: n.table, Op: capture.Insert, New: rows[n]}); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) table(name string) capture.Table {
	return h.tables[slices.IndexFunc(h.tables, func(t capture.Table) bool { return t.Name == name })]
}
