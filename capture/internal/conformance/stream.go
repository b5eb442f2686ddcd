package conformance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func interleavedCommits(c *Cellar) {
	from := c.Start()
	early, err := c.DB.DB.BeginTx(c.Ctx, nil)
	c.Must(err)
	_, err = early.Exec("UPDATE tanks SET litres = 4000 WHERE id = 1")
	c.Must(err)
	c.Exec("UPDATE tanks SET litres = 2900 WHERE id = 2")

	// This checkpoint lies after the first change of the open transaction.
	tick := c.Expect(from, "update tanks 2 2900")
	stream := c.Stream(tick.Checkpoint)
	stream.Confirm(c.Next(stream).Checkpoint)
	tick = c.Next(stream)
	c.Must(stream.Close())

	_, err = early.Exec("INSERT INTO work VALUES (1, 1000)")
	c.Must(errors.Join(err, early.Commit()))
	c.Expect(tick.Checkpoint, "update tanks 1 4000; insert work 1 1000")
}

func rollbacks(c *Cellar) {
	from := c.Start()
	c.Exec(`
		BEGIN; UPDATE tanks SET litres = 1 WHERE id = 1; ROLLBACK;
		BEGIN; UPDATE tanks SET litres = 2 WHERE id = 1;
		SAVEPOINT a; UPDATE tanks SET litres = 3 WHERE id = 2; ROLLBACK TO SAVEPOINT a;
		SAVEPOINT b; INSERT INTO work VALUES (1, 4); RELEASE SAVEPOINT b; COMMIT`)
	c.Expect(from, "update tanks 1 2; insert work 1 4")
}

func removals(c *Cellar) {
	from := c.Start()
	c.Exec("UPDATE tanks SET id = 101 WHERE id = 1; DELETE FROM tanks WHERE id = 2; TRUNCATE TABLE tanks; INSERT INTO tanks VALUES (3, NULL, NULL)")
	c.Expect(from, "update tanks 1>101 5000", "delete tanks 2", "truncate tanks", "insert tanks 3 NULL")
}

func onlySelected(c *Cellar) {
	from := c.Start()
	c.Exec(`
		INSERT INTO unmapped VALUES (1);
		BEGIN; INSERT INTO unmapped VALUES (2); UPDATE tanks SET litres = 1, note = 'private' WHERE id = 1; COMMIT;
		ALTER TABLE tanks ADD COLUMN jacket integer; UPDATE tanks SET litres = 2, jacket = 9 WHERE id = 1;
		ALTER TABLE tanks DROP COLUMN jacket; UPDATE tanks SET litres = 3 WHERE id = 1`)
	c.Expect(from, "update tanks 1 1", "update tanks 1 2", "update tanks 1 3")

	c.Tables[0].Columns = []string{"id", "note"}
	c.Expect(from, "update tanks 1 private", "update tanks 1 private", "update tanks 1 private")
}

func resumes(c *Cellar) {
	from := c.Start()
	for n := range 4 {
		c.Exec(fmt.Sprintf("INSERT INTO work VALUES (%d, 1); INSERT INTO unmapped VALUES (%[1]d)", n))
	}
	all, tick := c.Drain(from)
	if len(all) != 4 {
		c.Fatalf("got %q, want four transactions", c.Spell(all...))
	}
	positions := func(batches []capture.Batch) (found []string) {
		for _, batch := range batches {
			found = append(found, batch.Checkpoint.Position, batch.Time.String())
		}
		return found
	}
	for i, batch := range all {
		if batch.Time.IsZero() || i > 0 && batch.Checkpoint.Position == all[i-1].Checkpoint.Position {
			c.Errorf("transaction %d has time %v and position %q", i, batch.Time, batch.Checkpoint.Position)
		}
		rest, _ := c.Drain(batch.Checkpoint)
		c.Equal("the rest", c.Spell(rest...), c.Spell(all[i+1:]...))
		c.Equal("their positions and times", positions(rest), positions(all[i+1:]))

		stream := c.Stream(batch.Checkpoint)
		c.Next(stream)
		stream.Confirm(batch.Checkpoint)
		c.Must(stream.Close())
	}
	c.Expect(tick.Checkpoint)
}

func largeTransaction(c *Cellar) {
	const rows = 30_000
	from := c.Start()
	c.Exec(insertWork(rows))
	parts, _ := c.Drain(from)
	if len(parts) < 2 {
		c.Fatalf("got %d batches, want the transaction in parts", len(parts))
	}
	got := replica{}
	for i, part := range parts {
		c.Must(got.apply(part.Changes...))
		if last := i == len(parts)-1; part.More == last || (part.Checkpoint.Position != "") != last || part.Time.IsZero() == last {
			c.Errorf("part %d of %d has More = %t, position %q and time %v", i+1, len(parts), part.More, part.Checkpoint.Position, part.Time)
		}
	}
	c.Equal("rows", len(got), rows)
}

func ticks(c *Cellar) {
	from := c.Start()
	stream := c.Stream(from)
	c.Exec("INSERT INTO unmapped VALUES (1)")
	var last capture.Batch
	for caughtUp := 0; caughtUp < 3 || last.Checkpoint.Position == from.Position; {
		tick := c.Next(stream)
		if len(tick.Changes) > 0 || tick.More || tick.Checkpoint.Position == "" {
			c.Fatalf("got %+v, want a tick", tick)
		}
		if tick.CaughtUp {
			if tick.Time.IsZero() || tick.Time.Before(last.Time) {
				c.Fatalf("a tick at %v follows one at %v", tick.Time, last.Time)
			}
			last, caughtUp = tick, caughtUp+1
		}
	}

	// The server shares our clock.
	for n := range 3 {
		c.Exec(fmt.Sprintf("INSERT INTO work VALUES (%d, 1)", n))
		committed := time.Now()
		for batch := c.Next(stream); len(batch.Changes) == 0; batch = c.Next(stream) {
			if batch.Time.After(committed) {
				c.Fatalf("a tick at %v came before what was committed by %v", batch.Time, committed)
			}
		}
	}
}

func slowConsumer(c *Cellar) {
	const rows = 30_000
	stream := c.Stream(c.Start())
	c.Exec(insertWork(rows))
	got := replica{}
	for pauses := 2; len(got) < rows; pauses-- {
		if pauses > 0 {
			time.Sleep(time.Second)
		}
		c.Must(got.apply(c.NextChanges(stream).Changes...))
	}
	c.Exec("DELETE FROM work WHERE id = 1")
	c.Equal("what follows", c.Spell(c.NextChanges(stream)), []string{"delete work 1"})
}

func nextEnds(c *Cellar) {
	stream := c.Stream(c.Start())
	ctx, cancel := context.WithCancel(c.Ctx)
	defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	var err error
	for err == nil {
		_, err = stream.Next(ctx)
	}
	if !errors.Is(err, context.Canceled) {
		c.Errorf("Next() = %v, want %v", err, context.Canceled)
	}
	c.Must(stream.Close())
}

func displaces(c *Cellar) {
	from := c.Start()
	first := c.Stream(from)
	c.Next(first)
	ctx, cancel := context.WithCancel(c.Ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for err := error(nil); err == nil; {
			_, err = first.Next(ctx)
		}
	}()
	defer func() { cancel(); <-ended }()

	c.Reopen()
	second := c.Stream(from)
	for n := range 5 {
		c.Exec(fmt.Sprintf("INSERT INTO work VALUES (%d, 1)", n))
		c.Equal("the second stream", c.Spell(c.NextChanges(second)), []string{fmt.Sprintf("insert work %d 1", n)})
		c.Next(second)
	}
}

func restart(shared *Cellar) {
	server := servertest.Private(shared.T, shared.DB.Engine)
	db, err := server.NewDatabase(shared.Ctx)
	shared.Must(err)
	defer db.DB.Close()
	c := NewCellar(shared.T, db, shared.open)

	// Large enough that the stream cannot have it all in its buffers.
	const rows = 200_000
	stream := c.Stream(c.Start())
	c.Exec("DELETE FROM tanks WHERE id = 2; " + insertWork(rows))
	c.Equal("before", c.Spell(c.NextChanges(stream)), []string{"delete tanks 2"})
	got := replica{}
	c.Must(got.apply(c.NextChanges(stream).Changes...))

	server.Stop()
	if _, err := c.Source.Tables(c.Ctx); err == nil {
		c.Error("Tables() works without a server")
	}
	c.Must(server.Start(c.Ctx))
	_, err = c.Source.Tables(c.Ctx)
	c.Must(err)

	for more := true; more; {
		part := c.Next(stream)
		c.Must(got.apply(part.Changes...))
		more = part.More
	}
	c.Equal("rows", len(got), rows)
	c.Exec("DELETE FROM tanks WHERE id = 1")
	c.Equal("after", c.Spell(c.NextChanges(stream)), []string{"delete tanks 1"})
}
