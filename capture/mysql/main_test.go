package mysql_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/capture/mysql"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func open(options capture.Options) (capture.Source, error) { return mysql.Open(options) }

// eachEngine runs a test on the engines side by side. Tests on one shared server
// run one at a time, since each sees the others' binlog.
func eachEngine(t *testing.T, test func(*testing.T, servers.Engine)) {
	onEngines(t, servertest.Engines("mariadb", "mysql"), test)
}

// oneEngine is for the tests that take longest.
func oneEngine(t *testing.T, test func(*testing.T, servers.Engine)) {
	onEngines(t, servertest.Some(1, servertest.Engines("mariadb", "mysql")), test)
}

func onEngines(t *testing.T, engines []servers.Engine, test func(*testing.T, servers.Engine)) {
	for _, engine := range engines {
		t.Run(engine.String(), func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func TestConformance(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine servers.Engine) {
		conformance.Run(t, func(t *testing.T) *servers.Database { return servertest.Database(t, engine) }, open)
	})
}

// runsOn reads "mariadb", "mysql", or "mysql8" for that release and later. Empty means all.
func runsOn(engine servers.Engine, only string) bool {
	since, named := strings.CutPrefix(only, engine.Name)
	return only == "" || named && engine.Series() >= since
}

// A cellar has tanks 1 and 2, with 5000 and 3000 litres.
type cellar struct{ *conformance.Cellar }

func newCellar(t *testing.T, engine servers.Engine) cellar {
	return cellar{conformance.NewCellar(t, servertest.Database(t, engine), open)}
}

func cellarOn(t *testing.T, server *servers.Server) cellar {
	db, err := server.NewDatabase(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.DB.Close() })
	return cellar{conformance.NewCellar(t, db, open)}
}

// A reading is what a stream gave until it caught up or failed.
type reading struct {
	lines   []string
	recheck bool
	at      capture.Checkpoint
	err     error
}

func (c cellar) read(from capture.Checkpoint) reading {
	stream, err := c.Source.Stream(c.Ctx, c.Tables, from)
	if err != nil {
		return reading{err: err}
	}
	defer stream.Close()
	return c.readOn(stream)
}

func (c cellar) readOn(stream capture.Stream) (r reading) {
	for {
		batch, err := stream.Next(c.Ctx)
		r.err = err
		if err != nil {
			return r
		}
		if len(batch.Changes) > 0 {
			r.lines = append(r.lines, c.Spell(batch)...)
		}
		r.at, r.recheck = batch.Checkpoint, r.recheck || batch.Recheck
		if batch.CaughtUp {
			return r
		}
	}
}

func (c cellar) says(err error, words ...string) {
	c.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			c.Errorf("got the error %v, want one that says %q", err, word)
		}
	}
}

func (c cellar) isGap(err error, cause string) {
	c.Helper()
	if _, ok := errors.AsType[*capture.GapError](err); !ok {
		c.Errorf("got the error %v, want a gap", err)
	}
	c.says(err, cause)
}

// expectGap wants the same gap from a stream, after these transactions, and from an audit.
func (c cellar) expectGap(from capture.Checkpoint, cause string, before ...string) {
	c.Helper()
	r := c.read(from)
	c.Equal("transactions before the gap", r.lines, before)
	c.isGap(r.err, cause)
	c.isGap(c.audit(from), cause)
}

func (c cellar) audit(from capture.Checkpoint) error {
	return c.Source.Audit(c.Ctx, c.Tables, capture.Auditor{
		From:    func(context.Context) (capture.Checkpoint, error) { return from, nil },
		Backlog: func(capture.Batch) error { return nil },
	})
}

// column runs a query as the app, and returns its first column.
func (c cellar) column(query string) (texts []string) {
	c.Helper()
	rows, err := c.DB.DB.QueryContext(c.Ctx, query)
	c.Must(err)
	defer rows.Close()
	columns, err := rows.Columns()
	c.Must(err)
	var text string
	fields := []any{&text}
	for range columns[1:] {
		fields = append(fields, new(any))
	}
	for rows.Next() {
		c.Must(rows.Scan(fields...))
		texts = append(texts, text)
	}
	c.Must(rows.Err())
	return texts
}

func (c cellar) snapshotError() error {
	_, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil })
	return err
}
