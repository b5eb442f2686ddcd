package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// RunVersions runs the suite for a source that compares versions of the tables. It
// has the cases of [Run] that need no log, and others in place of those that do.
// A source names the cases that are against its nature.
func RunVersions(t *testing.T, database func(*testing.T) *servers.Database, open func(capture.Options) (capture.Source, error), except ...string) {
	for _, c := range []struct {
		name string
		run  func(*Cellar)
	}{
		{"describes tables", describesTables},
		{"snapshot is exact under writers", snapshotIsExact},
		{"snapshot leaves out changes-only tables", snapshotLeavesOutLogs},
		{"snapshot passes on the receiver's error", snapshotPassesOnErrors},
		{"same value in snapshot and stream", sameValues},
		{"rollback and savepoints", rollbacks},
		{"large transaction in parts", largeTransaction},
		{"Next ends with its context", nextEnds},
		{"audit is exact under writers", auditIsExact},
		{"audit of rows alone", auditOfRows},

		{"net effect of what is selected", netEffect},
		{"open transactions and late keys", lateKeys},
		{"history is not read", historyIsNotRead},
		{"ticks", versionTicks},
		{"restore", restore},
	} {
		if !slices.Contains(except, c.name) {
			t.Run(c.name, func(t *testing.T) { c.run(NewCellar(t, database(t), open)) })
		}
	}
}

func netEffect(c *Cellar) {
	from := c.Start()
	c.Exec(`INSERT INTO unmapped VALUES (1); UPDATE tanks SET note = 'private'; ALTER TABLE tanks ADD COLUMN jacket integer;
		UPDATE tanks SET litres = 1 WHERE id = 1; UPDATE tanks SET litres = 5000 WHERE id = 1`)
	c.Equal("position", c.Expect(from).Checkpoint.Position, from.Position)

	c.Exec("UPDATE tanks SET id = 101 WHERE id = 1; UPDATE tanks SET litres = 1 WHERE id = 2; UPDATE tanks SET litres = NULL WHERE id = 2")
	batches, tick := c.Drain(from)
	got := replica{"0/1": "5000", "0/2": "3000"}
	c.Must(got.apply(batches[0].Changes...))
	c.Equal("rows", got, replica{"0/101": "5000", "0/2": ""})

	var backlog []capture.Batch
	c.Must(c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{
		From:    func(context.Context) (capture.Checkpoint, error) { return from, nil },
		Backlog: func(batch capture.Batch) error { backlog = append(backlog, batch); return nil },
	}))
	c.Equal("an audit's backlog", c.Spell(backlog...), c.Spell(batches[0], tick))
	c.Equal("its position", backlog[0].Checkpoint.Position, batches[0].Checkpoint.Position)
	if batches[0].Origin == capture.FromLog || batches[0].Checkpoint.Position == from.Position {
		c.Errorf("the transaction has origin %d and position %q", batches[0].Origin, from.Position)
	}
	c.Expect(batches[0].Checkpoint)
}

func lateKeys(c *Cellar) {
	c.Tables[1].ChangesOnly = true
	from := c.Start()
	c.Exec("INSERT INTO work VALUES (2, 20)")
	early, err := c.DB.DB.BeginTx(c.Ctx, nil)
	c.Must(err)
	_, err = early.Exec("INSERT INTO work VALUES (1, 10)")
	c.Must(err)
	tick := c.Expect(from, "insert work 2 20")
	_, err = early.Exec("UPDATE work SET litres = 21 WHERE id = 2")
	c.Must(errors.Join(err, early.Commit()))
	c.Expect(tick.Checkpoint, "insert work 1 10; update work 2 21")
}

func historyIsNotRead(c *Cellar) {
	const rows = 12_000
	c.Tables[1].ChangesOnly = true
	c.Exec(insertWork(rows))
	from := c.Start()
	c.Exec(fmt.Sprintf("UPDATE work SET litres = 2 WHERE id IN (2000, 2001); DELETE FROM work WHERE id IN (1, %d); INSERT INTO work VALUES (%d, 3)", rows, rows+1))
	c.Expect(from, "delete work 12000; update work 2001 2; insert work 12001 3")
}

func versionTicks(c *Cellar) {
	stream := c.Stream(c.Start())
	var last time.Time
	for n := range 3 { // The server shares our clock.
		c.Exec(fmt.Sprintf("INSERT INTO work VALUES (%d, 1)", n))
		committed := time.Now()
		for batch := c.Next(stream); len(batch.Changes) == 0; batch = c.Next(stream) {
			if !batch.CaughtUp || batch.Time.IsZero() || batch.Time.Before(last) || batch.Time.After(committed) {
				c.Fatalf("%+v follows a tick at %v, and came before what was committed by %v", batch, last, committed)
			}
			last = batch.Time
		}
	}
}

func restore(c *Cellar) {
	from := c.Start()
	stream := c.Stream(from)
	c.Exec("DROP TABLE tanks")
	next := make(chan []string, 1)
	go func() {
		batch, err := stream.Next(c.Ctx)
		for err == nil && len(batch.Changes) == 0 {
			batch, err = stream.Next(c.Ctx)
		}
		next <- append(c.Spell(batch), fmt.Sprint(err))
	}()
	for _, step := range []struct{ found, then string }{
		{`no table "tanks"`, "CREATE TABLE tanks (id integer PRIMARY KEY, litres integer)"},
		{"tanks is suddenly empty", "INSERT INTO tanks VALUES (1, 5000), (2, 2990)"},
	} {
		health, err := c.Source.Check(c.Ctx, c.Tables, from)
		c.Must(err)
		if health.Checks[0].Verdict != capture.Fail || !strings.Contains(health.Checks[0].Found, step.found) {
			c.Errorf("Check() = %+v, want it to fail with %s", health, step.found)
		}
		time.Sleep(100 * time.Millisecond) // The stream should get to see it, too.
		c.Exec(step.then)
	}
	c.Equal("what follows", <-next, []string{"update tanks 2 2990", "<nil>"})
}
