package mysql_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime"
	"testing"
	"time"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMillionRowsInBoundedMemory(t *testing.T) {
	const million = `INSERT INTO work SELECT a.id * 1000 + b.id, 1 FROM unmapped a, unmapped b ORDER BY 1;`
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		values := "(0)"
		for n := 1; n < 1000; n++ {
			values += fmt.Sprintf(", (%d)", n)
		}
		c.Exec("ALTER TABLE work ENGINE = MyISAM, DROP PRIMARY KEY; INSERT INTO unmapped VALUES " + values) // the quickest to fill
		stream := c.Stream(c.Start())
		if runsOn(engine, "mysql8") {
			c.Exec("ALTER TABLE work ENGINE = InnoDB; SET binlog_transaction_compression = ON;" + million)
		} else {
			c.Exec(million)
		}

		rows := 0
		for parts, more := 0, true; more; parts++ {
			batch := c.NextChanges(stream)
			if parts%50 == 0 && liveHeap() > 64<<20 {
				t.Fatalf("%d bytes are in use after %d rows", liveHeap(), rows)
			}
			c.Equal("first row of a part", batch.Changes[0].New[0].Text, fmt.Sprint(rows))
			rows, more = rows+len(batch.Changes), batch.More
		}
		c.Equal("rows", rows, 1_000_000)
	})
}

func TestMemoryStaysWhilePositionsMove(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		from := c.Start()
		c.Exec(dip + "DELETE FROM tanks WHERE id = 1; DELETE FROM tanks")
		batches, _ := c.Drain(from)
		if first, last := batches[0].Checkpoint, batches[2].Checkpoint; !bytes.Equal(first.Memory, last.Memory) || len(last.Position) > 80 {
			t.Errorf("Memory changed between %s and %s", first.Position, last.Position)
		}
	})
}

func TestSlowCallerMakesHeadway(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		stream := c.Stream(c.Start())
		c.Exec(dip)
		for calls := 0; len(c.Next(stream).Changes) == 0 || calls == 0; calls++ {
			if calls == 5 {
				t.Fatal("the stream gives nothing but ticks")
			}
			time.Sleep(1100 * time.Millisecond)
			c.Exec("UPDATE tanks SET litres = litres - 1")
		}
	})
}

// BenchmarkBacklog reads 200,000 transactions of two updates and an insert,
// and for comparison has go-mysql's own reader decode and discard them.
func BenchmarkBacklog(b *testing.B) {
	const transactions = 200_000
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	server := servertest.Private(b, servers.Engine{Name: "mariadb"})
	db, err := server.NewDatabase(b.Context())
	must(err)
	defer db.DB.Close()
	must(db.Exec(b.Context(), `CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(9), litres decimal(12,3), at datetime);
		CREATE TABLE work LIKE tanks; INSERT INTO tanks SELECT seq, CONCAT('T', seq), 5000, NOW() FROM seq_0_to_1999; FLUSH BINARY LOGS`))
	source, err := mysql.Open(capture.Options{URL: db.URL})
	must(err)
	columns := []string{"id", "code", "litres", "at"}
	tables := []capture.Selection{{Table: "tanks", Columns: columns}, {Table: "work", Columns: columns}}
	start, err := source.Snapshot(b.Context(), tables, func(capture.Change) error { return nil })
	must(err)
	_, err = db.DB.Exec(fmt.Sprintf(`FOR n IN 1..%d DO START TRANSACTION;
		UPDATE tanks SET litres = litres - 1.5, at = NOW() WHERE id = n %% 2000;
		UPDATE tanks SET litres = litres + 1.5, at = NOW() WHERE id = (n + 7) %% 2000;
		INSERT INTO work VALUES (n, 'XFER', 1.5, NOW()); COMMIT; END FOR`, transactions))
	must(err)

	b.Run("Stream", func(b *testing.B) {
		for b.Loop() {
			stream, err := source.Stream(b.Context(), tables, start.Checkpoint)
			for batch := (capture.Batch{}); err == nil && !batch.CaughtUp; {
				batch, err = stream.Next(b.Context())
			}
			must(err)
			must(stream.Close())
		}
	})
	b.Run("go-mysql", func(b *testing.B) {
		for b.Loop() {
			syncer := replication.NewBinlogSyncer(replication.BinlogSyncerConfig{
				ServerID: 99, Flavor: gomysql.MariaDBFlavor, Host: "127.0.0.1", Port: uint16(server.Port),
				User: "bridge", Password: "bridge", Logger: slog.New(slog.DiscardHandler),
			})
			events, err := syncer.StartSync(gomysql.Position{Name: "bin.000002", Pos: 4})
			must(err)
			for commits := 0; commits < transactions; {
				event, err := events.GetEvent(b.Context())
				must(err)
				if event.Header.EventType == replication.XID_EVENT {
					commits++
				}
			}
			syncer.Close()
		}
	})
}
