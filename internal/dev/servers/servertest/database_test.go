package servertest_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func TestExecCommitsEachStatementAloneUnlessItBegins(t *testing.T) {
	for _, engine := range servertest.Some(3, servertest.Engines()) {
		t.Run(engine.String(), func(t *testing.T) {
			db := servertest.Database(t, engine)
			err := db.Exec(t.Context(), `
				CREATE TABLE notes (note varchar(20));
				INSERT INTO notes VALUES ('racked; topped'); -- it's kept
				BEGIN; INSERT INTO notes VALUES ('lost'); INSERT INTO nowhere VALUES (1); COMMIT`)
			if err == nil || !strings.Contains(err.Error(), "INSERT INTO nowhere") {
				t.Errorf("Exec() = %v, want an error that quotes the statement", err)
			}
			expect(t, db, "SELECT min(note) FROM notes", "racked; topped")
		})
	}
}

func TestCleanupDropsADatabaseThatIsInUse(t *testing.T) {
	postgres := servertest.Postgres(t)
	var name string
	t.Run("with a slot and an open transaction", func(t *testing.T) {
		db := servertest.Postgres(t)
		name = db.Name
		must(t, db.Exec(t.Context(), "SELECT pg_create_logical_replication_slot('left_behind', 'pgoutput')"))
		conn, err := db.DB.Conn(t.Context())
		must(t, err)
		_, err = conn.ExecContext(t.Context(), "BEGIN")
		must(t, err)
	})
	expect(t, postgres, "SELECT count(*) FROM pg_replication_slots", "0")
	expect(t, postgres, "SELECT count(*) FROM pg_database WHERE datname = '"+name+"'", "0")
}

func TestPrivateServerKeepsItsDataOverACrashAndAStop(t *testing.T) {
	servertest.OnlyInMatrix(t)
	for _, name := range []string{"postgres", "mariadb"} {
		t.Run(name, func(t *testing.T) {
			server := servertest.Private(t, servers.Engine{Name: name})
			db, err := server.NewDatabase(t.Context())
			must(t, err)
			db.DB.SetMaxIdleConns(0)
			must(t, db.Exec(t.Context(), "CREATE TABLE tanks (id integer); INSERT INTO tanks VALUES (12)"))
			for _, end := range []func(){server.Kill, server.Stop} {
				end()
				if db.DB.PingContext(t.Context()) == nil {
					t.Fatal("the server still answers")
				}
				must(t, server.Start(t.Context()))
				expect(t, db, "SELECT id FROM tanks", "12")
			}
			must(t, server.Close())
			if _, err := os.Stat(filepath.Dir(server.DataDir)); err == nil {
				t.Error("Close left the server's folder behind")
			}
		})
	}
}

func TestStandbyStartsOnABaseBackup(t *testing.T) {
	primary := servertest.Private(t, servers.Engine{Name: "postgres"}, "wal_level=replica")
	db, err := primary.NewDatabase(t.Context())
	must(t, err)
	expect(t, db, "SHOW wal_level", "replica")

	standby := servertest.Prepare(t, primary.Engine)
	backup := standby.Command(t.Context(), "pg_basebackup", "-h", "127.0.0.1", "-p", strconv.Itoa(primary.Port),
		"-U", "postgres", "-D", standby.DataDir, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if output, err := backup.CombinedOutput(); err != nil {
		t.Fatalf("pg_basebackup: %v\n%s", err, output)
	}
	must(t, standby.Start(t.Context()))
	copied, err := standby.Database(db.Name)
	must(t, err)
	expect(t, copied, "SELECT pg_is_in_recovery()", "true")
}

func TestFailedStartQuotesTheLog(t *testing.T) {
	err := servertest.Prepare(t, servers.Engine{Name: "postgres"}, "no_such_setting=1").Start(t.Context())
	if err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("Start() = %v, want the server's complaint", err)
	}
}

func expect(t *testing.T, db *servers.Database, query, want string) {
	t.Helper()
	var got string
	must(t, db.DB.QueryRowContext(t.Context(), query).Scan(&got))
	if got != want {
		t.Errorf("%s = %q, want %q", query, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
