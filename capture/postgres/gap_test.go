package postgres_test

import (
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const (
	dip     = "UPDATE tanks SET litres = 4990 WHERE id = 1;"
	dipSeen = "update tanks 1 4990"
)

func TestGapsInSlotAndCatalog(t *testing.T) {
	const (
		dropSlot = "SELECT pg_drop_replication_slot($slot);"
		alter    = "ALTER PUBLICATION cellar_hillside "
		unseen   = "UPDATE tanks SET litres = 1 WHERE id = 2;"
	)
	cases := []struct {
		name, script, says string
		since              int  // the first version that allows the script
		lost               bool // whether the sound log before the gap is gone too
		logOnly            bool // whether only reading the log finds it
	}{
		{name: "slot dropped", script: dropSlot, says: "is gone", lost: true},
		{name: "slot made again", script: dropSlot + "SELECT pg_create_logical_replication_slot($slot, 'pgoutput')", says: "made again", lost: true},
		{name: "slot advanced", script: "SELECT pg_replication_slot_advance($slot, pg_current_wal_flush_lsn())", says: "advanced", lost: true},
		{name: "table left", script: alter + "DROP TABLE tanks;" + unseen, says: "tanks left publication"},
		{name: "table left and came back", script: alter + "DROP TABLE tanks;" + unseen + alter + "ADD TABLE tanks", says: "tanks left publication"},
		{name: "publication dropped", script: "DROP PUBLICATION cellar_hillside;" + unseen, says: "dropped"},
		{name: "publication made again", script: "DROP PUBLICATION cellar_hillside;" + unseen + "CREATE PUBLICATION cellar_hillside FOR TABLE tanks, work", says: "dropped"},
		{name: "updates left out for a time", says: "was altered",
			script: alter + "SET (publish = 'insert');" + unseen + alter + "SET (publish = 'insert, update, delete, truncate')"},
		{name: "row filter", since: 15, script: alter + "SET TABLE tanks WHERE (id = 1), work;" + unseen, says: "row filter"},
		{name: "column list", since: 15, script: alter + "SET TABLE tanks (id, litres), work", says: "column list"},
		{name: "table recreated", script: "DROP TABLE tanks; CREATE TABLE tanks (id integer PRIMARY KEY, litres integer)", says: "recreated"},
		{name: "table renamed", script: "ALTER TABLE tanks RENAME TO vats", says: `"tanks" was renamed`},
		{name: "column dropped", script: "ALTER TABLE tanks DROP COLUMN litres", says: `no column "litres"`},
		{name: "column renamed for a time", logOnly: true, says: `without its column "litres"`,
			script: "ALTER TABLE tanks RENAME litres TO fill; UPDATE tanks SET fill = 1; ALTER TABLE tanks RENAME fill TO litres"},
		{name: "key dropped", script: "ALTER TABLE tanks DROP CONSTRAINT tanks_pkey", says: "replica identity"},
		{name: "key changed", script: "ALTER TABLE tanks DROP CONSTRAINT tanks_pkey, ADD PRIMARY KEY (litres)", says: "key of table"},
		{name: "key changed for a time", logOnly: true, says: "replica identity", script: `
			ALTER TABLE tanks DROP CONSTRAINT tanks_pkey, ADD PRIMARY KEY (litres); DELETE FROM tanks WHERE id = 2;
			ALTER TABLE tanks DROP CONSTRAINT tanks_pkey, ADD PRIMARY KEY (id)`},
		{name: "inheritance child added", script: "CREATE TABLE kegs (PRIMARY KEY (id)) INHERITS (tanks)", says: "kegs is a new part"},
	}
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		for _, tc := range cases {
			t.Run(tc.name, func(t *testing.T) {
				c := newCellar(t, engine)
				c.needs(tc.since)
				from := c.Start()
				c.exec(dip + tc.script)
				if tc.lost {
					c.expectGap(from, tc.says)
				} else {
					c.expectGap(from, tc.says, dipSeen)
				}
				if got := c.check(from, "slot"); (got.Verdict == capture.Pass) != tc.logOnly {
					t.Errorf("Check() found %+v", got)
				}
			})
		}
	})
}

func TestATableThatLosesItsKeyIsLetGoSoThatTheAppWorks(t *testing.T) {
	eachCellar(t, func(c cellar) {
		from := c.Start()
		c.exec("ALTER TABLE tanks DROP CONSTRAINT tanks_pkey")
		stream := c.Stream(from)
		var err error
		for err == nil {
			_, err = stream.Next(c.Ctx)
		}
		c.isGap(err, "taken it out of the publication")
		c.exec("UPDATE tanks SET litres = 1")
	})
}

func TestRunningStreamFindsAGapAndASnapshotMendsIt(t *testing.T) {
	eachCellar(t, func(c cellar) {
		stream := c.Stream(c.Start())
		c.Next(stream)
		c.exec("ALTER PUBLICATION cellar_hillside DROP TABLE tanks")
		var err error
		for err == nil {
			_, err = stream.Next(c.Ctx)
		}
		c.isGap(err, "left publication")

		from := c.Start()
		c.exec(dip)
		c.Expect(from, dipSeen)
	})
}

func TestRenamingBackIsNoGap(t *testing.T) {
	eachCellar(t, func(c cellar) {
		from := c.Start()
		c.exec("ALTER TABLE tanks RENAME TO vats; UPDATE vats SET litres = 4990 WHERE id = 1; ALTER TABLE vats RENAME TO tanks")
		c.Expect(from, dipSeen)
	})
}

func TestARewriteAsksForOneRecheck(t *testing.T) {
	eachCellar(t, func(c cellar) {
		tick := c.Expect(c.Start())
		c.Equal("Recheck at first", tick.Recheck, false)
		c.exec("ALTER TABLE tanks ALTER litres TYPE bigint USING litres * 1000")
		tick = c.Expect(tick.Checkpoint)
		c.Equal("Recheck after the rewrite", tick.Recheck, true)
		c.Equal("Recheck later", c.Expect(tick.Checkpoint).Recheck, false)
	})
}

func TestCheckpointOfSomethingElse(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		from := c.Start()
		c.expectGap(capture.Checkpoint{Position: "bin.000003:4", Memory: []byte("{}")}, "not one of a PostgreSQL source")

		c.Options.URL = newCellar(t, engine).DB.URL
		c.Reopen()
		c.expectGap(from, "another database")

		c.Tables[1].Table = "unmapped"
		c.expectGap(from, `"unmapped" was not captured`)
	})
}
