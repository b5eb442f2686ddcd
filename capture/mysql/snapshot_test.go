package mysql_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// The app holds the second table while we hold the first, and then wants the first.
func TestSnapshotYieldsToTheApp(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		app, err := c.DB.DB.BeginTx(c.Ctx, nil)
		c.Must(err)
		_, err = app.Exec("INSERT INTO work VALUES (1, 1)")
		c.Must(err)

		var snapshot errgroup.Group
		snapshot.Go(c.snapshotError)
		for engine.Name == "mysql" && len(c.column("SELECT id FROM information_schema.processlist WHERE info LIKE 'LOCK TABLES%work%'")) == 0 {
			time.Sleep(time.Millisecond)
		}
		_, err = app.Exec(dip)
		c.Must(err)

		// A writer that queued behind our request could finish only after we had withdrawn it.
		for overtaken := engine.Name == "mariadb"; !overtaken; {
			const waiting = "SELECT id FROM information_schema.processlist WHERE info LIKE 'LOCK TABLES%work%' AND state LIKE 'Waiting%'"
			before := c.column(waiting)
			c.Exec("REPLACE INTO work VALUES (2, 2)")
			overtaken = len(before) > 0 && slices.Equal(before, c.column(waiting))
		}
		c.Must(app.Commit())
		c.Must(snapshot.Wait())
	})
}

func TestSlowReceiverHoldsNoTable(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		c.Exec("ALTER TABLE work ENGINE = MyISAM; INSERT INTO work VALUES (1, 1)")
		rows := 0
		tick, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error {
			rows++
			return c.DB.Exec(c.Ctx, fmt.Sprintf("SET lock_wait_timeout = 1; ALTER TABLE tanks ADD c%d integer FIRST; UPDATE work SET litres = litres + 1", rows))
		})
		c.Must(err)
		c.Expect(tick.Checkpoint, "update work 1 2", "update work 1 3", "update work 1 4")
	})
}

// Writers count up in an InnoDB and a MyISAM table, never pausing. The first
// change after each snapshot must be the next number.
func TestSnapshotIsExactAcrossEngines(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		c.Exec("ALTER TABLE work ENGINE = MyISAM; INSERT INTO work VALUES (1, 0)")
		var stop atomic.Bool
		var writers errgroup.Group
		for _, table := range []string{"tanks", "tanks", "tanks", "work"} {
			writers.Go(func() (err error) {
				for err == nil && !stop.Load() {
					_, err = c.DB.DB.ExecContext(c.Ctx, "UPDATE "+table+" SET litres = litres + 1 WHERE id = 1")
				}
				return err
			})
		}
		defer func() { stop.Store(true); c.Must(writers.Wait()) }()

		for range 5 {
			from, rows := c.Snapshot()
			unseen := map[int]capture.Row{}
			for _, row := range rows {
				if row.New[0].Text == "1" {
					unseen[row.Table] = row.New
				}
			}
			stream := c.Stream(from)
			for len(unseen) > 0 {
				if change := c.NextChanges(stream).Changes[0]; unseen[change.Table] != nil {
					c.Equal("the row before the first change", change.Old, unseen[change.Table])
					delete(unseen, change.Table)
				}
			}
			c.Must(stream.Close())
		}
	})
}
