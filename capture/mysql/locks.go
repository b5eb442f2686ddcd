package mysql

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

// lockPatience is the longest that we hold one table while we wait for another.
const lockPatience = 100 * time.Millisecond

// A tableLock keeps writers off one table. Each has a connection of its own: if
// one session held a table and waited for the next, the server could find a
// deadlock with the app, and it would pick the app's transaction to roll back.
//
// A read lock that is still waiting holds up no writer.
type tableLock struct {
	*selected
	conn *conn
}

type tableLocks []tableLock

// A busyError names a table that the app did not let go of in time.
type busyError struct{ table string }

func (e *busyError) Error() string {
	return fmt.Sprintf("table %s is being written without a pause: look for an open transaction in information_schema.innodb_trx", e.table)
}

// prepareLocks connects ahead, so that no table is held meanwhile.
func (s *Source) prepareLocks(ctx context.Context, tables []*selected) (locks tableLocks, err error) {
	for _, table := range tables {
		c, err := s.connect(ctx)
		if err != nil {
			return locks, err
		}
		locks = append(locks, tableLock{table, c})
	}
	return locks, nil
}

// acquire takes all the locks, or fails and must be followed by close at once.
func (locks tableLocks) acquire(database string) error {
	for _, lock := range locks {
		// Should this process freeze, the server ends the session and frees the table.
		seconds := 2
		if !lock.table.Transactional() {
			seconds = 30 // It stays locked while the others of its kind are read.
		}
		if err := lock.conn.exec(fmt.Sprintf("SET wait_timeout = %d, net_write_timeout = %[1]d", seconds)); err != nil {
			return err
		}
	}
	var impatience *time.Timer
	for _, lock := range locks {
		switch err := lock.conn.exec("LOCK TABLES " + lock.sqlName + " READ"); {
		case denied(err):
			return lock.conn.needing("LOCK TABLES", schema.Quote(database)+".*", err)
		case isConnectionLost(err), contended(err):
			return &busyError{lock.Table}
		case err != nil:
			return fmt.Errorf("lock table %s: %w", lock.Table, err)
		}
		if impatience == nil { // Until we hold a table, waiting costs the app nothing.
			impatience = time.AfterFunc(lockPatience, locks.abort)
			defer impatience.Stop()
		}
	}
	return nil
}

// release frees the tables that have snapshots, or the others. That it succeeds
// proves that they were held until now.
func (locks tableLocks) release(transactional bool) error {
	for _, lock := range locks {
		if lock.table.Transactional() == transactional && lock.conn.exec("UNLOCK TABLES") != nil {
			return &busyError{lock.Table}
		}
	}
	return nil
}

func (locks tableLocks) abort() {
	for _, lock := range locks {
		lock.conn.abort()
	}
}

func (locks tableLocks) close() {
	for _, lock := range slices.Backward(locks) {
		lock.conn.close()
	}
}
