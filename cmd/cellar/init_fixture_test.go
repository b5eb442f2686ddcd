package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/internal/render"
)

// newcomer is a winery with a database, which CELLAR_SOURCE names, and an empty folder.
type newcomer struct {
	*shelf
	db *servers.Database
}

var onPostgres = servers.Engine{Name: "postgres"}

func onEachSource(t *testing.T, test func(*testing.T, servers.Engine)) {
	for _, engine := range []servers.Engine{onPostgres, {Name: "mariadb"}} {
		t.Run(engine.String(), func(t *testing.T) { test(t, engine) })
	}
}

func newNewcomer(t *testing.T, engine servers.Engine, schema string) newcomer {
	n := newcomer{&shelf{t: t, dir: t.TempDir()}, servertest.Database(t, engine)}
	t.Setenv("CELLAR_SOURCE", n.db.URL)
	n.sql(schema)
	return n
}

// twoTanks is a newcomer that has got as far as a configuration, with these settings of the source.
func twoTanks(t *testing.T, engine servers.Engine, sourceSettings string) newcomer {
	n := newNewcomer(t, engine, `CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(9), capacity_l integer, volume_l integer);
		CREATE TABLE orders (id integer PRIMARY KEY);
		INSERT INTO tanks VALUES (1, 'T1', 1000, 900), (2, 'T2', 1000, 0)`)
	n.configure("site: " + n.db.Name + "\nsource: {url: '${CELLAR_SOURCE}', " + sourceSettings + "}\npairing: {window: 0}\n" +
		"vessels: [{table: tanks, name: code, capacity: capacity_l}]\nvolumes: [{table: tanks, vessel: id, volume: volume_l}]\n")
	return n
}

// sql runs a script that is written for Postgres.
func (n newcomer) sql(script string) {
	n.t.Helper()
	if n.db.Engine.Name != "postgres" {
		script = strings.NewReplacer(`"`, "`", " timestamp", " datetime").Replace(script)
	}
	n.check(n.db.Exec(n.t.Context(), script))
}

func (n newcomer) configuration() string {
	n.t.Helper()
	text, err := os.ReadFile(n.path("cellar.yaml"))
	n.check(err)
	return string(text)
}

func (n newcomer) reconfigure(old, replacement string) {
	n.configure(strings.Replace(n.configuration(), old, replacement, 1))
}

// madeInSource counts the slots and publications of a Postgres database.
func (n newcomer) madeInSource() (count int) {
	n.t.Helper()
	n.check(n.db.DB.QueryRowContext(n.t.Context(), `SELECT (SELECT count(*) FROM pg_publication) +
		(SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND NOT temporary)`).Scan(&count))
	return count
}

func (n newcomer) standing() (s render.Status) {
	n.t.Helper()
	n.check(json.Unmarshal([]byte(n.want(exitDone, "status --json")), &s))
	return s
}

// startBridge returns once `cellar run` has booked the opening balances.
func (n newcomer) startBridge() (stop func()) {
	ctx, cancel := context.WithCancel(n.t.Context())
	var output bytes.Buffer
	done := make(chan struct{})
	go func() {
		defer close(done)
		newApp(&output, &output).execute(ctx, n.args("run"))
	}()
	stop = sync.OnceFunc(func() { cancel(); <-done })
	n.t.Cleanup(stop)
	for n.standing().Position == "" {
		select {
		case <-done:
			n.t.Fatalf("the bridge has ended: %s", &output)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return stop
}

// questions returns what the configuration has under unconfirmed.
func (n newcomer) questions() []string {
	var file struct{ Unconfirmed []string }
	n.check(yaml.Unmarshal([]byte(n.configuration()), &file))
	return file.Unconfirmed
}
