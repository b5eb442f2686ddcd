package sql

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// The limits that no query can raise, in bytes.
const (
	maxQuery = 100 << 10
	maxValue = 16 << 20
)

// Limits bound a query. Each must be above zero.
type Limits struct {
	Time time.Duration
	Rows int
	// Bytes is for SQLite's work, sorting included, and the rows together.
	Bytes int64
}

// DefaultLimits are enough to group or sort the movements of a large cellar.
var DefaultLimits = Limits{Time: time.Minute, Rows: 1_000_000, Bytes: 1 << 30}

// These say which of its limits a query has passed.
var (
	ErrTime   = mistake.Refused("the query takes too long")
	ErrRows   = mistake.Refused("the query gives too many rows")
	ErrMemory = mistake.Refused("the query needs too much memory")
)

// Query is one SELECT, with a value for each of its parameters.
type Query struct {
	SQL    string
	Params Params
	Limits Limits
}

// Result is a whole answer. A value is nil, an int64, a float64, a string or a []byte.
type Result struct {
	// Columns has no name twice.
	Columns []string
	Rows    [][]any
}

// Run answers a query in full, or not at all. It does so in a process of its own, since
// SQLite's memory limit holds for a whole process, whose writer must not suffer from it,
// and since SQLite cannot be stopped within one of its steps. See [Work].
func Run(ctx context.Context, store *projection.Store, q Query) (result Result, err error) {
	if err := check(q.SQL); err != nil {
		return Result{}, err
	}
	err = store.Share(func(uri string) error {
		ctx, cancel := context.WithTimeoutCause(ctx, q.Limits.Time, ErrTime)
		defer cancel()
		err := result.fetch(ctx, job{uri, q})
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// fetch starts a worker, and gathers what it sends.
func (r *Result) fetch(ctx context.Context, j job) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	var request bytes.Buffer
	if err := gob.NewEncoder(&request).Encode(j); err != nil {
		return err
	}
	worker := exec.CommandContext(ctx, program, workerFlag)
	worker.Stdin, worker.Env = &request, []string{}
	out, err := worker.StdoutPipe()
	if err != nil {
		return err
	}
	if err := worker.Start(); err != nil {
		return fmt.Errorf("starting the query's process: %w", err)
	}
	defer func() { _ = worker.Wait() }() // Its last message says how it went.
	defer out.Close()
	for messages := gob.NewDecoder(out); ; {
		var m message
		if err := messages.Decode(&m); err != nil {
			return fmt.Errorf("the query's process ended early: %w", err)
		}
		if m.Row == nil {
			r.Columns = m.Columns
			return m.err()
		}
		row := make([]any, len(m.Row))
		for i, v := range m.Row {
			row[i] = v.plain()
		}
		r.Rows = append(r.Rows, row)
	}
}
