package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestSlotMovesOnlyByConfirm(t *testing.T) {
	eachCellar(t, func(c cellar) {
		const confirmed = "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = $slot"
		from := c.Start()
		c.exec(dip + "DELETE FROM tanks WHERE id = 2")
		stream := c.Stream(from)
		first, second := c.NextChanges(stream), c.NextChanges(stream)
		c.await(`SELECT write_lsn >= '` + second.Checkpoint.Position + `'
			FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE slot_name = $slot`)
		c.Equal("before Confirm", c.query(confirmed), from.Position)

		stream.Confirm(first.Checkpoint)
		c.Must(stream.Close())
		c.Equal("after Close", c.query(confirmed), first.Checkpoint.Position)
		c.Equal("active", c.query("SELECT active FROM pg_replication_slots WHERE slot_name = $slot"), "false")
	})
}

func TestFirstTickCoversUnflushedCommits(t *testing.T) {
	eachCellar(t, func(c cellar) {
		from := c.Start()
		open, err := c.DB.DB.BeginTx(c.Ctx, nil)
		c.Must(err)
		for n := range 3 {
			c.exec(fmt.Sprintf("SET synchronous_commit = off; INSERT INTO work VALUES (%d, 1)", n))
			_, err = open.Exec("INSERT INTO unmapped VALUES ($1)", n)
			c.Must(err)
			from = c.Expect(from, fmt.Sprintf("insert work %d 1", n)).Checkpoint
		}
		c.Must(open.Rollback())
	})
}

func TestImpatientServer(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c, server := privateCellar(t, engine, "wal_sender_timeout=2s")
		const holder = "SELECT active_pid FROM pg_replication_slots"
		stream := c.Stream(c.Start())
		pid := c.query(holder)
		c.exec("INSERT INTO work SELECT n, n FROM generate_series(1, 200000) n")
		rows := len(c.NextChanges(stream).Changes)
		time.Sleep(3 * time.Second)
		c.Equal("the sender after a pause", c.query(holder), pid)

		// The sender is stuck on a full socket, and nothing has been confirmed.
		server.Stop()
		c.Must(server.Start(c.Ctx))
		c.Equal("recoveries", strings.Count(readFile(c, server.LogFile), "automatic recovery"), 0)
		for more := true; more; {
			part := c.Next(stream)
			rows, more = rows+len(part.Changes), part.More
		}
		c.Equal("rows", rows, 200000)
	})
}

func TestSmartShutdownAndGivingUp(t *testing.T) {
	if os.Getenv("CELLAR_TEST_MATRIX") != "1" {
		t.Skip("takes a minute")
	}
	t.Parallel()
	c, server := privateCellar(t, servers.Engine{Name: "postgres"})
	c.Options.GiveUp = true
	c.Reopen()
	stream := c.Stream(c.Start())
	c.run(server, "pg_ctl", "stop", "-w", "-m", "smart", "-D", server.DataDir)
	var err error
	for err == nil {
		_, err = stream.Next(c.Ctx)
	}
	c.says(err, "gave up", server.Addr)
}

func TestAnOlderWriterDoesNotFightForTheSlot(t *testing.T) {
	eachCellar(t, func(c cellar) {
		const holder = "SELECT active_pid FROM pg_replication_slots WHERE slot_name = $slot"
		from := c.Start()
		older := c.Stream(from)
		newer := c.Stream(from)
		pid := c.query(holder)
		ended := make(chan error)
		go func() {
			var err error
			for err == nil {
				_, err = older.Next(c.Ctx)
			}
			ended <- err
		}()
		c.exec(dip)
		newer.Confirm(c.NextChanges(newer).Checkpoint)
		for range 8 {
			c.Next(newer)
		}
		c.Equal("the slot's holder", c.query(holder), pid)
		c.Must(newer.Close())
		c.says(<-ended, "another writer")
	})
}

func TestTwoLedgersOfOneSite(t *testing.T) {
	eachCellar(t, func(c cellar) {
		stream, lost := c.Stream(c.Start()), c.slot()
		c.Options.Ledger = "0000" + c.Options.Ledger[:4]
		c.Reopen()
		c.says(c.trySnapshot(), lost, "running elsewhere", "cellar detach")

		_, err := c.Source.Detach(c.Ctx)
		c.says(err, "in use")
		c.Must(stream.Close())
		removed, err := c.Source.Detach(c.Ctx)
		c.Must(err)
		c.Equal("removed", removed, []string{"replication slot " + lost, "publication cellar_hillside"})
		c.Must(c.trySnapshot())

		c.Options.Site = "Château d'Hillside, " + strings.Repeat("très ", 20)
		c.Reopen()
		c.Expect(c.Start())
		c.Equal("slots and publications", c.made(), "4")
	})
}

type logFunc func(line string)

func (f logFunc) Write(line []byte) (int, error) { f(string(line)); return len(line), nil }

func TestSnapshotThatWaitsSaysSoAndCanBeStopped(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c, _ := privateCellar(t, engine) // An open transaction holds up every new slot of its server.
		open, err := c.DB.DB.BeginTx(c.Ctx, nil)
		c.Must(err)
		_, err = open.Exec(dip)
		c.Must(err)

		ctx, cancel := context.WithCancel(c.Ctx)
		defer cancel()
		c.Options.Log = slog.New(slog.NewTextHandler(logFunc(func(line string) {
			if strings.Contains(line, "open transactions") {
				cancel()
			}
		}), nil))
		c.Reopen()
		if _, err := c.Source.Snapshot(ctx, c.Tables, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("Snapshot() = %v, want %v", err, context.Canceled)
		}
		c.Equal("slots and publications", c.made(), "0")
		c.Must(open.Commit())
	})
}

func TestSnapshotNoticesATableEmptiedUnderIt(t *testing.T) {
	eachCellar(t, func(c cellar) {
		c.exec("INSERT INTO work VALUES (1, 10)")
		_, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return c.DB.Exec(c.Ctx, "TRUNCATE work") })
		c.says(err, `"work" was truncated`)
	})
}

func TestAuditLeavesNoSlot(t *testing.T) {
	eachCellar(t, func(c cellar) {
		from, stop := c.Start(), errors.New("stop")
		for _, result := range []error{nil, stop} {
			err := c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{
				From:    func(context.Context) (capture.Checkpoint, error) { return from, nil },
				Backlog: func(capture.Batch) error { return result },
			})
			if !errors.Is(err, result) {
				c.Errorf("Audit() = %v, want %v", err, result)
			}
			c.Equal("slots and publications", c.made(), "2")
		}
	})
}

// BenchmarkBacklog reads b.N transactions of two updates and an insert.
func BenchmarkBacklog(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, db := b.Context(), servertest.Postgres(b)
	must(db.Exec(ctx, `
		CREATE TABLE tanks (id integer PRIMARY KEY, litres numeric(12,3)); ALTER TABLE tanks REPLICA IDENTITY FULL;
		CREATE TABLE work (id integer PRIMARY KEY, litres numeric(12,3));
		INSERT INTO tanks SELECT n, 5000 FROM generate_series(0, 1999) n`))
	source, err := open(capture.Options{URL: db.URL, Site: "bench", Ledger: "0123abcd"})
	must(err)
	tables := []capture.Selection{{Table: "tanks", Columns: []string{"id", "litres"}}, {Table: "work", Columns: []string{"id", "litres"}}}
	batch, err := source.Snapshot(ctx, tables, func(capture.Change) error { return nil })
	must(err)
	_, err = db.DB.ExecContext(ctx, fmt.Sprintf(`DO $$ BEGIN FOR n IN 1..%d LOOP
		UPDATE tanks SET litres = litres - 1.5 WHERE id = n %% 2000; UPDATE tanks SET litres = litres + 1.5 WHERE id = (n + 7) %% 2000;
		INSERT INTO work VALUES (n, 1.5); COMMIT; END LOOP; END $$`, b.N))
	must(err)

	b.ReportAllocs()
	b.ResetTimer()
	stream, err := source.Stream(ctx, tables, batch.Checkpoint)
	must(err)
	defer stream.Close()
	for !batch.CaughtUp {
		batch, err = stream.Next(ctx)
		must(err)
	}
}

func readFile(c cellar, path string) string {
	content, err := os.ReadFile(path)
	c.Must(err)
	return string(content)
}
