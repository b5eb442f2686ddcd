package sql

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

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
	ErrTime   = errors.New("the query takes too long")
	ErrRows   = errors.New("the query gives too many rows")
	ErrMemory = errors.New("the query needs too much memory")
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

// Run answers a query in full, or not at all. If the query itself is at fault,
// the error is a [Mistake].
func Run(ctx context.Context, store *projection.Store, q Query) (result Result, err error) {
	if err := Check(q.SQL); err != nil {
		return Result{}, err
	}
	err = store.Share(func(uri string) error {
		ctx, cancel := context.WithTimeoutCause(ctx, q.Limits.Time, ErrTime)
		defer cancel()
		var answer Result
		done := make(chan error, 1)
		go func() { done <- q.run(ctx, uri, &answer) }()
		select {
		case err := <-done:
			if err == nil {
				result = answer
				return nil
			} else if ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			// SQLite stops between its steps, and one step, such as a search in
			// a long text, can take minutes. That is not waited for.
			select {
			case <-done:
			case <-time.After(time.Second):
			}
		}
		return context.Cause(ctx)
	})
	return result, err
}

// turn is held by the query whose memory limit is in force.
var turn sync.Mutex

func (q Query) run(ctx context.Context, uri string, result *Result) error {
	if !countsMemory {
		return errors.New("SQLite was in use before a limit could be put on its memory, so no query is run; please report this")
	}
	turn.Lock()
	defer turn.Unlock()
	c, err := connect(uri)
	defer c.close()
	if err == nil {
		err = c.confine()
	}
	if err != nil {
		return fmt.Errorf("opening the projection: %w; try `cellar rebuild`", err)
	}
	defer c.interruptAfter(ctx)()
	used, lift := c.limitMemory(q.Limits.Bytes)
	defer lift()

	if err := c.compile(q); err != nil {
		return c.explain(err)
	}
	result.Columns = distinct(c.columns())
	for kept := int64(0); ctx.Err() == nil; {
		row, size, err := c.next()
		kept += size
		switch {
		case row == nil:
			return c.explain(err)
		case len(result.Rows) == q.Limits.Rows:
			return ErrRows
		case kept+used() > q.Limits.Bytes:
			return ErrMemory
		}
		result.Rows = append(result.Rows, row)
	}
	return ctx.Err()
}

// confine makes the views, and takes away all but reading. What would be temporary
// files stays in memory, under its limit.
func (c *connection) confine() error {
	err := c.script("PRAGMA busy_timeout = 5000; PRAGMA temp_store = MEMORY;" + projection.Views + "PRAGMA query_only = ON")
	c.limit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	c.limit(sqlite3.SQLITE_LIMIT_LENGTH, maxValue)
	// SQLite would take a mistyped "column" for a text.
	return errors.Join(err, c.switchOff(sqlite3.SQLITE_DBCONFIG_DQS_DML))
}

// interruptAfter interrupts from when ctx ends until stop is called. Once would
// not do, as SQLite forgets an interrupt when a statement begins.
func (c *connection) interruptAfter(ctx context.Context) (stop func()) {
	over := make(chan struct{})
	go func() {
		select {
		case <-over:
			return
		case <-ctx.Done():
		}
		for {
			c.interrupt()
			select {
			case <-over:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	}()
	return func() { over <- struct{}{} }
}

// distinct numbers the names that come again, so that JSON loses no column.
func distinct(names []string) []string {
	taken := map[string]bool{}
	for i, name := range names {
		for n := 2; taken[names[i]]; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[names[i]] = true
	}
	return names
}
