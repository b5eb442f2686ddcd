package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/lake/internal/movements"
	"github.com/cellarledger/cellarledger/sink/lake/internal/store"
)

// DefaultBatchRows bounds a writer's memory while it works off a backlog.
const DefaultBatchRows = 100_000

const (
	// tries is how many failures in a row CatchUp puts up with.
	tries = 5
	// stepTimeout ends the wait for a server that has fallen silent.
	stepTimeout = 10 * time.Minute
)

// Table is the copy of one ledger. It is not safe for concurrent use, but any
// number of Tables, in any process, may write to the same place.
type Table struct {
	// BatchRows is the number of rows at which a commit ends, or 0 for
	// [DefaultBatchRows]. An event is never divided.
	BatchRows int

	name   string
	format format
}

// format is Iceberg or Delta Lake. Its calls fail with fs.ErrExist if another
// writer came first.
type format interface {
	Load(ctx context.Context) (movements.Position, error)
	Append(ctx context.Context, file movements.File, to movements.Position) error
}

// CatchUp creates the table if need be, and returns once it has the rows of all
// that the log had committed before the call. It refuses a log that does not
// extend the table's position, and a table that others have written rows to.
func (t *Table) CatchUp(ctx context.Context, log sink.Log) error {
	status, err := log.Status(ctx)
	if err != nil {
		return err
	}
	return t.reach(ctx, log, status.Head)
}

// Follow catches up now, and again at each interval in which the log has grown.
// It waits out any absence of the log, the storage or the catalog, and otherwise
// ends in ctx's error or in one that CatchUp would give.
func (t *Table) Follow(ctx context.Context, log sink.Log, interval time.Duration) error {
	var reached *ledger.Hash
	for {
		status, err := log.Status(ctx)
		if err == nil && (reached == nil || *reached != status.Head.Hash) {
			if err = t.reach(ctx, log, status.Head); err == nil {
				reached = &status.Head.Hash
			}
		}
		if err != nil && ctx.Err() == nil {
			if !mayPass(err) {
				return err
			}
			slog.Warn("the table is falling behind", "retry_in", interval, "cause", err)
		}
		if err := wait.For(ctx, interval); err != nil {
			return err
		}
	}
}

// reach takes steps until one finds nothing to add. After any failure the next
// step reads the table afresh, so it does not matter whether a commit got through.
func (t *Table) reach(ctx context.Context, log sink.Log, goal ledger.Head) error {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier = 50*time.Millisecond, 3
	var seq int64
	for failures := 0; ; {
		from, done, err := t.step(ctx, log, goal)
		if from > seq {
			seq, failures = from, 0
			pause.Reset()
		}
		switch {
		case err == nil && done:
			return nil
		case err == nil:
			continue
		}
		failures++
		if failures == tries || !mayPass(err) {
			return fmt.Errorf("table %s: %w", t.name, err)
		}
		if errors.Is(err, fs.ErrExist) {
			slog.Info("another writer committed first", "table", t.name)
		}
		if err := wait.For(ctx, pause.NextBackOff()); err != nil {
			return err
		}
	}
}

// step makes at most one commit. It returns the seq at which it found the table.
func (t *Table) step(ctx context.Context, log sink.Log, goal ledger.Head) (from int64, done bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	at, err := t.format.Load(ctx)
	if err != nil {
		return 0, false, err
	}
	b := batch{at: at, goal: goal, limit: cmp.Or(max(t.BatchRows, 0), DefaultBatchRows)}
	if err := b.read(ctx, log); err != nil || len(b.rows) == 0 {
		return at.Seq, true, err
	}
	file, err := movements.NewFile(b.rows)
	if err == nil {
		err = t.format.Append(ctx, file, b.at)
	}
	if err == nil {
		slog.Info("committed", "table", t.name, "rows", len(b.rows), "event", b.at.Seq, "of", goal.Seq)
	}
	return at.Seq, false, err
}

func mayPass(err error) bool {
	return errors.Is(err, fs.ErrExist) || errors.Is(err, store.ErrUnavailable) ||
		errors.Is(err, sink.ErrUnavailable) || errors.Is(err, context.DeadlineExceeded)
}
