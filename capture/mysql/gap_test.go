package mysql_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// These cases change the server itself, and share one to save its start.
func TestServerTroubles(t *testing.T) {
	t.Parallel()
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		server := servertest.Private(t, engine)
		for _, test := range []struct {
			name string
			run  func(cellar, *servers.Server)
		}{
			{"purge", purge},
			{"purge of what was read", harmlessPurge},
			{"reset", reset},
			{"incident", incident},
			{"statement format", statementFormat},
			{"dropped by the server", dropped},
			{"restore", restore},
			{"filter", filter},
			{"without GTIDs or checksums", bare},
			{"log off", logOff},
		} {
			t.Run(test.name, func(t *testing.T) { test.run(cellarOn(t, server), server) })
		}
	})
}

func (c cellar) restart(server *servers.Server, settings ...string) {
	c.Helper()
	server.Stop()
	server.Settings = settings
	c.Must(server.Start(c.Ctx))
}

// purgeLogs leaves only the current file. A server keeps one that is still in use.
func (c cellar) purgeLogs() {
	c.Helper()
	for files := c.column("SHOW BINARY LOGS"); len(files) > 1; files = c.column("SHOW BINARY LOGS") {
		time.Sleep(50 * time.Millisecond)
		c.Exec("PURGE BINARY LOGS TO '" + files[len(files)-1] + "'")
	}
}

func (c cellar) hasGTIDs() bool { return c.DB.Engine.Series() != "5.7" }

func purge(c cellar, _ *servers.Server) {
	from := c.Start()
	c.Exec(dip + "FLUSH BINARY LOGS")
	c.purgeLogs()
	c.expectGap(from, "purged")
	c.finds(from, "position", capture.Fail, "resync")
	c.Expect(c.Start())
}

func harmlessPurge(c cellar, _ *servers.Server) {
	from := c.Start()
	c.Exec("FLUSH BINARY LOGS")
	tick := c.Expect(from)
	c.purgeLogs()
	c.Exec(dip)
	c.Expect(tick.Checkpoint, dipped)
	if c.hasGTIDs() { // They prove that the file had no more to give.
		c.Expect(from, dipped)
	}
}

func reset(c cellar, _ *servers.Server) {
	resetLog := func() {
		statement := "RESET MASTER"
		if runsOn(c.DB.Engine, "mysql8.4") {
			statement = "RESET BINARY LOGS AND GTIDS"
		}
		for c.DB.Exec(c.Ctx, statement) != nil { // MariaDB refuses until it has noticed that a reader has left.
			c.Must(c.Ctx.Err())
			time.Sleep(50 * time.Millisecond)
		}
	}
	// Both logs have the same file names, offsets and GTIDs.
	resetLog()
	c.Exec(dip)
	from := c.Start()
	resetLog()
	c.expectGap(from, "RESET MASTER")
	c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1; UPDATE tanks SET litres = 2 WHERE id = 1")
	c.expectGap(from, "RESET MASTER")

	if c.DB.Engine.Name == "mysql" {
		stream := c.Stream(c.Start())
		c.Next(stream)
		resetLog()
		var err error
		for err == nil {
			_, err = stream.Next(c.Ctx)
		}
		c.isGap(err, "RESET MASTER")
	}
}

func incident(c cellar, _ *servers.Server) {
	c.Exec("CREATE TABLE notes (note text) ENGINE = MyISAM; SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096")
	defer c.Exec("SET GLOBAL max_binlog_stmt_cache_size = DEFAULT")
	from := c.Start()
	c.Exec(dip)
	c.says(c.DB.Exec(c.Ctx, "INSERT INTO notes VALUES (REPEAT('a', 30000)), (REPEAT('b', 30000)), (REPEAT('c', 30000))"), "Error 1705")
	c.expectGap(from, "incident", dipped)
}

func statementFormat(c cellar, _ *servers.Server) {
	c.Exec("SET GLOBAL binlog_format = MIXED")
	defer c.Exec("SET GLOBAL binlog_format = ROW")
	c.says(c.snapshotError(), "binlog_format is MIXED", "binlog_format = ROW")
	c.finds(capture.Checkpoint{}, "binlog_format", capture.Fail, "binlog_format = ROW")
}

// dropped stands for a caller so slow that the server gives up on it.
func dropped(c cellar, _ *servers.Server) {
	stream := c.Stream(c.Start())
	for n := range 3 {
		c.Exec(fmt.Sprintf("INSERT INTO work VALUES (%d, 1)", n))
		for _, id := range c.column("SELECT id FROM information_schema.processlist WHERE user = 'bridge'") {
			_ = c.DB.Exec(c.Ctx, "KILL "+id) // It may have ended by itself.
		}
		c.Equal("transaction", c.Spell(c.NextChanges(stream)), lines(fmt.Sprintf("insert work %d 1", n)))
	}
	c.Must(c.readOn(stream).err)
	_, err := c.Source.Detach(c.Ctx)
	c.says(err, "still open")
}

func restore(c cellar, server *servers.Server) {
	old := c.Start()
	server.Stop()
	backup := server.DataDir + ".backup"
	c.Must(os.CopyFS(backup, os.DirFS(server.DataDir)))
	c.Must(server.Start(c.Ctx))
	c.Exec(dip)
	r := c.read(old)
	c.Must(r.err)
	c.Equal("across a restart", r.lines, lines(dipped))
	c.Equal("recheck after a restart", r.recheck, true)
	stream := c.Stream(r.at)

	server.Stop()
	c.Must(os.RemoveAll(server.DataDir))
	c.Must(os.Rename(backup, server.DataDir))
	c.Must(server.Start(c.Ctx))
	c.expectGap(r.at, "restored")
	c.Exec("UPDATE tanks SET litres = 1 WHERE id = 1; UPDATE tanks SET litres = 2 WHERE id = 1")
	c.expectGap(r.at, "restored")
	c.isGap(c.readOn(stream).err, "restored")

	// What was read before the backup is still the server's past.
	c.Expect(old, "update tanks 1 1", "update tanks 1 2")
}

func filter(c cellar, server *servers.Server) {
	from := c.Start()
	c.Exec(dip)
	c.restart(server, "binlog-ignore-db="+c.DB.Name)
	r := c.read(from)
	c.Equal("transactions before the gap", r.lines, lines(dipped))
	c.isGap(r.err, "binlog-ignore-db")
	c.isGap(c.audit(from), "binlog-ignore-db")
	c.says(c.snapshotError(), "binlog-ignore-db")
	c.finds(from, "binlog filters", capture.Fail, "binlog-ignore-db")
}

func bare(c cellar, server *servers.Server) {
	from := c.Start()
	if runsOn(c.DB.Engine, "mysql8") {
		c.restart(server, "gtid-mode=OFF", "enforce-gtid-consistency=OFF")
		c.expectGap(from, "gtid_mode")
		from = c.Start()
	}
	c.Exec(dip + `SET GLOBAL binlog_checksum = NONE; ALTER TABLE unmapped ENGINE = MyISAM;
		BEGIN; INSERT INTO work VALUES (1, 1); SAVEPOINT a; DELETE FROM tanks; INSERT INTO unmapped VALUES (1); ROLLBACK TO a; COMMIT;
		DELETE FROM work`)
	want := lines(dipped, "insert work 1 1", "delete work 1")
	batches, _ := c.Drain(from)
	c.Equal("transactions", c.Spell(batches...), want)
	for i, batch := range batches {
		c.Expect(batch.Checkpoint, want[i+1:]...)
	}
}

func logOff(c cellar, server *servers.Server) {
	from := c.Start()
	c.restart(server, "skip-log-bin")
	c.expectGap(from, "log_bin is off")
	c.says(c.snapshotError(), "log_bin is off")
	c.finds(from, "log_bin", capture.Fail, "log_bin=binlog")
}

func TestFailover(t *testing.T) {
	t.Parallel()
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		settings := []string{"log-slave-updates"}
		if engine.Name == "mysql" {
			settings = append(settings, "gtid-mode=ON", "enforce-gtid-consistency=ON")
		}
		if engine.Series() == "9.6" {
			settings = settings[1:]
		}
		primary := servertest.Private(t, engine, settings...)
		replica := servertest.Private(t, engine, append(settings, "server-id=2", "log-bin=other")...)
		c := cellarOn(t, primary)
		from := c.Start()
		c.Exec("ALTER TABLE tanks ADD zone integer FIRST; INSERT INTO unmapped VALUES (1);" + dip + "INSERT INTO work VALUES (1, 1)")
		before, _ := c.Drain(from)

		c.Options.URL = strings.Replace(c.Options.URL, primary.Addr, replica.Addr, 1)
		c.Reopen()
		c.isGap(c.read(from).err, "another server")

		admin, err := replica.Database("mysql")
		c.Must(err)
		defer admin.DB.Close()
		follow, stop := "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_AUTO_POSITION = 1; START SLAVE", "STOP SLAVE"
		if engine.Name == "mariadb" {
			follow = strings.Replace(follow, "AUTO_POSITION = 1", "USE_GTID = slave_pos", 1)
		} else if runsOn(c.DB.Engine, "mysql8.4") {
			words := strings.NewReplacer("CHANGE MASTER", "CHANGE REPLICATION SOURCE", "MASTER", "SOURCE", "SLAVE", "REPLICA")
			follow, stop = words.Replace(follow), words.Replace(stop)
		}
		time.Sleep(time.Second) // so that the replica's clock cannot pass for the primary's
		c.Must(admin.Exec(c.Ctx, fmt.Sprintf(follow, primary.Port)))
		for id := 0; admin.DB.QueryRowContext(c.Ctx, "SELECT id FROM "+c.DB.Name+".work").Scan(&id) != nil; time.Sleep(50 * time.Millisecond) {
			c.Must(c.Ctx.Err())
		}
		c.Must(admin.Exec(c.Ctx, stop))

		// The primary gets one transaction further, which we read and the replica never sees.
		c.Exec("UPDATE tanks SET litres = 1 WHERE id = 2")
		c.Options.URL = c.DB.URL
		c.Reopen()
		ahead := c.Expect(before[1].Checkpoint, "update tanks 2 1")

		primary.Kill()
		replica.Stop()
		replica.Port, replica.Addr = primary.Port, primary.Addr
		c.Must(replica.Start(c.Ctx))
		c.Exec("UPDATE tanks SET litres = 2 WHERE id = 2")

		after, tick := c.Drain(before[0].Checkpoint)
		c.Equal("on the replica", c.Spell(after...), lines("insert work 1 1", "update tanks 2 2"))
		c.Equal("position of a replayed transaction", after[0].Checkpoint.Position, before[1].Checkpoint.Position)
		c.Equal("recheck", c.read(before[1].Checkpoint).recheck, true)
		c.Expect(tick.Checkpoint)
		c.Must(c.audit(from))
		c.expectGap(ahead.Checkpoint, "failover")
	})
}
