package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/postgres"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

func TestRefusalLeavesTheAppAlone(t *testing.T) {
	const (
		dropKey = "ALTER TABLE tanks DROP CONSTRAINT tanks_pkey;"
		twice   = "ALTER TABLE tanks ADD twice integer GENERATED ALWAYS AS (litres * 2) STORED;"
	)
	cases := []struct {
		name, script, says string
		since              int
	}{
		{name: "no key", script: dropKey, says: "tanks has no usable replica identity"},
		{name: "deferrable key", script: dropKey + "ALTER TABLE tanks ADD PRIMARY KEY (id) DEFERRABLE", says: "REPLICA IDENTITY FULL"},
		{name: "identity nothing", script: "ALTER TABLE tanks REPLICA IDENTITY NOTHING", says: "REPLICA IDENTITY DEFAULT"},
		{name: "identity index dropped", says: "replica identity",
			script: "CREATE UNIQUE INDEX u ON tanks (id); ALTER TABLE tanks REPLICA IDENTITY USING INDEX u; DROP INDEX u"},
		{name: "child without a key", script: "CREATE TABLE kegs () INHERITS (tanks)", says: "kegs has no usable replica identity"},
		{name: "child with another key", script: "CREATE TABLE kegs (tap integer PRIMARY KEY) INHERITS (tanks)", says: "kegs lacks the key"},
		{name: "partition without identity", script: partitions + "; ALTER TABLE high REPLICA IDENTITY NOTHING", says: "high has no usable replica identity"},
		{name: "generated column in the identity", since: 18, script: twice + "ALTER TABLE tanks REPLICA IDENTITY FULL", says: "replica identity"},
		{name: "generated column", since: 12, says: `"litres" of public.work is generated`,
			script: "ALTER TABLE work DROP litres, ADD litres integer GENERATED ALWAYS AS (id * 2) STORED"},
		{name: "view", script: "ALTER TABLE tanks RENAME TO vats; CREATE VIEW tanks AS TABLE vats", says: "tanks is a view"},
		{name: "unlogged", script: "ALTER TABLE tanks SET UNLOGGED", says: "SET LOGGED"},
		{name: "no such column", script: "ALTER TABLE work DROP litres", says: `no column "litres"`},
		{name: "no such table", script: "DROP TABLE work", says: `no table "work"`},
	}
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		for _, tc := range cases {
			t.Run(tc.name, func(t *testing.T) {
				c := newCellar(t, engine)
				c.needs(tc.since)
				c.exec(tc.script)
				c.says(c.trySnapshot(), tc.says)
				c.Equal("slots and publications", c.made(), "0")
				c.exec("UPDATE tanks SET litres = 1; DELETE FROM tanks")

				health, err := c.Source.Check(c.Ctx, c.Tables, capture.Checkpoint{})
				c.Must(err)
				if report := fmt.Sprint(health); !strings.Contains(report, tc.says) || strings.Contains(report, "CREATE PUBLICATION") {
					t.Errorf("Check() = %s, want it to say %q and not to advise publishing", report, tc.says)
				}
			})
		}
	})
}

// obey runs the SQL that a refusal asks for.
func (c cellar) obey(topic, phrase string) {
	c.Helper()
	check := c.check(capture.Checkpoint{}, topic)
	_, sql, _ := strings.Cut(check.Fix, " run ")
	c.Equal(topic, check.Verdict, capture.Fail)
	c.says(c.trySnapshot(), phrase, sql)
	c.exec(sql)
}

func TestLeastRights(t *testing.T) {
	eachCellar(t, func(c cellar) {
		c.Tables[1].ChangesOnly = true
		c.exec("ALTER TABLE tanks ENABLE ROW LEVEL SECURITY")
		role := c.becomes("")
		c.obey("replication right", "REPLICATION")
		c.says(c.trySnapshot(), "GRANT SELECT ON public.tanks")
		c.exec("GRANT SELECT (id, litres) ON tanks TO " + role)
		c.obey("select rights", "row-level security")
		c.obey("publication", "CREATE PUBLICATION")
		c.exec("ALTER PUBLICATION cellar_hillside SET (publish = 'insert'); ALTER PUBLICATION cellar_hillside DROP TABLE work")
		c.obey("publication", "ALTER PUBLICATION")
		c.exec("ALTER PUBLICATION cellar_hillside ADD TABLE unmapped")

		c.Stream(c.Start())
		from := c.Start() // It may end its own role's sender.
		c.exec("INSERT INTO unmapped VALUES (1); INSERT INTO work VALUES (1, 10);" + dip)
		tick := c.Expect(from, "insert work 1 10", dipSeen)
		health, err := c.Source.Check(c.Ctx, c.Tables, tick.Checkpoint)
		c.Must(err)
		for _, check := range health.Checks {
			if check.Verdict != capture.Pass && check.Topic != capture.TopicLogCap {
				c.Errorf("Check() found %+v", check)
			}
		}
		if health.BehindBytes < 0 || health.RetainedBytes <= 0 || !strings.HasPrefix(health.Server, "PostgreSQL 1") {
			c.Errorf("Check() = %+v", health)
		}

		removed, err := c.Source.Detach(c.Ctx)
		c.says(err, "DROP PUBLICATION")
		c.Equal("removed", removed, []string{"replication slot " + c.slot()})
	})
}

func TestOwnersPublicationOfEverything(t *testing.T) {
	eachCellar(t, func(c cellar) {
		c.exec("CREATE PUBLICATION cellar_hillside FOR ALL TABLES")
		from := c.Start()
		c.exec("CREATE TABLE scratch (n integer); INSERT INTO scratch VALUES (1); DROP TABLE scratch;" + dip)
		c.Expect(from, dipSeen)
	})
}

func TestPublicationFollowsTheSelection(t *testing.T) {
	eachCellar(t, func(c cellar) {
		c.Start()
		c.Tables[1] = capture.Selection{Table: "unmapped", Columns: []string{"id"}}
		c.Start()
		c.Equal("published", c.query("SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_publication_tables"), "tanks unmapped")
	})
}

func TestSnapshotOutlastsTheRolesTimeouts(t *testing.T) {
	eachCellar(t, func(c cellar) {
		c.exec("INSERT INTO work SELECT n, n FROM generate_series(1, 100000) n")
		role := c.becomes("SUPERUSER")
		c.exec(`SELECT set_config('x.role', '` + role + `', false); DO $$ DECLARE timeout text; BEGIN
			FOR timeout IN SELECT name FROM pg_settings WHERE name ~ '^(statement|idle_.*session|transaction)_timeout$' LOOP
				EXECUTE format('ALTER ROLE %I SET %I = 400', current_setting('x.role'), timeout);
			END LOOP; END $$`)
		rows := 0
		_, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error {
			rows++
			if rows == 1 || rows == 3 {
				time.Sleep(600 * time.Millisecond)
			}
			return nil
		})
		c.Must(err)
		c.Equal("rows", rows, 100002)
	})
}

func TestServerThatIsNotReady(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c, server := privateCellar(t, engine, "wal_level=replica")
		c.says(c.trySnapshot(), "ALTER SYSTEM SET wal_level = logical")
		c.Equal("wal_level", c.check(capture.Checkpoint{}, "wal_level").Verdict, capture.Fail)

		c.exec("CREATE ROLE mara LOGIN PASSWORD 'right'; SELECT pg_create_physical_replication_slot('taken')")
		server.Stop()
		c.says(c.trySnapshot(), server.Addr, "refused", "the server is running")
		hba := "host all postgres 127.0.0.1/32 trust\nhost all mara 127.0.0.1/32 md5\n"
		c.Must(os.WriteFile(filepath.Join(server.DataDir, "pg_hba.conf"), []byte(hba), 0o600))
		server.Settings = []string{"max_replication_slots=1", "synchronous_standby_names=*", "synchronous_commit=local"}
		c.Must(server.Start(c.Ctx))
		c.says(c.trySnapshot(), "max_replication_slots")
		c.Equal("slots and publications", c.made(), "0")
		for _, topic := range []string{"free slots", "synchronous standbys"} {
			c.Equal(topic, c.check(capture.Checkpoint{}, topic).Verdict, capture.Fail)
		}

		for url, fix := range map[string]string{
			"postgres://mara:s3cret@%s/postgres":                     "check the user and password",
			"postgres://jo:s3cret@%s/postgres":                       "to pg_hba.conf",
			"postgres://postgres:s3cret@%s/nowhere":                  "check the database's name",
			"postgres://postgres:s3cret@%s/postgres?sslmode=require": "sslmode",
		} {
			c.Options.URL = fmt.Sprintf(url, server.Addr)
			c.Reopen()
			_, err := c.Source.Tables(c.Ctx)
			c.says(err, fix)
			if strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "\n") {
				t.Errorf("%q should be one line without the password", err)
			}
		}
	})
}

func TestMalformedURLKeepsItsSecret(t *testing.T) {
	for _, url := range []string{
		"",
		"mysql://mara:s3cret@localhost/cellar",
		"host=localhost password=s3cret",
		"postgres://mara:s3cret%zz@localhost/cellar",
		"postgres://mara:12/s3cret@localhost/cellar",
		"postgres://mara:x@s3cret@localhost/cellar",
		"postgres://mara:s3cret/cellar",
		"postgres://localhost/cellar?password=s3cret&sslmode=maybe",
	} {
		_, err := postgres.Open(capture.Options{URL: url})
		if err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), "postgres://user:password@") {
			t.Errorf("Open(%q) = %v, want the right form and no password", url, err)
		}
	}
}
