package debezium

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// hold is a wait for something that Debezium must have sent, or must send again
// when it is back. Nothing later is delivered meanwhile, and the clock stands still.
type hold struct {
	what string
	// since is when the wait began, and working when Debezium was first seen to have gone on without it.
	since, working time.Time
	told           bool
}

// holdFor waits for a piece of the transaction that a record belongs to, and reports
// whether it is overdue: Debezium has gone on for long enough to have sent it again.
func (m *merge) holdFor(ctx context.Context, r *kgo.Record, transaction, piece string) (overdue bool, err error) {
	if what := fmt.Sprintf("%s of transaction %.100s (see %s)", piece, transaction, locate(r)); m.hold == nil || m.hold.what != what {
		m.hold = &hold{what: what, since: time.Now()}
	}
	if m.folding && m.snapshotSent.After(r.Timestamp) {
		return true, nil // Debezium has begun afresh since.
	}
	if !m.folding && time.Since(m.hold.since) < m.pace.settle {
		return false, nil
	}
	newest, err := m.newest(ctx)
	if err != nil || newest.Sub(r.Timestamp) < m.pace.overdue {
		return false, err
	}
	// After a long stop, the first records to come are not yet the missing ones.
	if m.hold.working.IsZero() {
		m.hold.working = time.Now()
	}
	return m.folding || time.Since(m.hold.working) >= m.pace.overdue, nil
}

// awaitChanges waits for changes that an END counts. If they cannot come any more,
// that is a gap, except in a fold, which gives the END up.
func (m *merge) awaitChanges(ctx context.Context, e *ending, taken map[*table]int64) (givenUp bool, err error) {
	short := m.short(e, taken)
	mayCome := slices.ContainsFunc(short, func(t *table) bool {
		return len(t.lanes) == 0 || slices.ContainsFunc(t.lanes, func(l *lane) bool { return l.head == nil || l.head.kind != changed })
	})
	if mayCome {
		if overdue, err := m.holdFor(ctx, e.Record, e.transaction, "changes to table "+short[0].Table); !overdue {
			return false, err
		}
	}
	if !m.folding {
		return false, gapf("transaction %.100s made changes to table %s (says %s) that its topic lacks: "+
			"the connector must not drop records, by a filter or by errors.tolerance=all", e.transaction, short[0].Table, locate(e.Record))
	}
	m.passEnding(e)
	return true, nil
}

// warnOrGiveUp says that a hold is taking long or, if someone is waiting, gives up.
func (m *merge) warnOrGiveUp() error {
	if m.hold == nil || time.Since(m.hold.since) < awhile {
		return nil
	}
	message := "Debezium has yet to send " + m.hold.what + ": see that its connector is running"
	if m.patience > 0 {
		return errors.New(message)
	}
	if !m.hold.told {
		m.hold.told = true
		m.log.Warn(message)
	}
	return nil
}
