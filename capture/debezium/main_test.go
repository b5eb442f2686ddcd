package debezium_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/debezium"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// recommended are the manual's settings, with shorter pauses.
var recommended = map[string]string{
	"provide.transaction.metadata": "true", "heartbeat.interval.ms": "200", "skipped.operations": "none",
	"datatype.propagate.source.type": `.+\.bpchar,.+\.CHAR`, "poll.interval.ms": "20", "producer.override.batch.size": "1000000",
	"value.converter": "org.apache.kafka.connect.json.JsonConverter", "value.converter.replace.null.with.default": "false",
}

func connectorFor(db *servers.Database, settings map[string]string) servers.Connector {
	connector := servers.NewConnector(db, recommended)
	maps.Copy(connector, settings)
	return connector
}

func urlOf(t *testing.T, db *servers.Database) string {
	return fmt.Sprintf("debezium://%s/%s", servertest.Kafka(t).Addr, db.Name)
}

// inStep is a source that, like one on the database itself, has seen all that was
// committed before it is asked. It waits for the END of a transaction of its own.
type inStep struct {
	*debezium.Source
	db   *servers.Database
	ends *kgo.Client
	n    *int
}

// relay returns a way to open a source on a database. The first call starts its connector.
func relay(t *testing.T, db *servers.Database, config debezium.Config, start func()) func(capture.Options) (capture.Source, error) {
	ends, err := kgo.NewClient(kgo.SeedBrokers(servertest.Kafka(t).Addr), kgo.ConsumeTopics(db.Name+".transaction"),
		kgo.MetadataMinAge(10*time.Millisecond), kgo.MetadataMaxAge(100*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(ends.Close)
	started, n := false, new(int)
	return func(options capture.Options) (capture.Source, error) {
		if !started {
			if err := db.Exec(t.Context(), "CREATE TABLE in_step (id integer PRIMARY KEY)"); err != nil {
				return nil, err
			}
			start()
			started = true
		}
		options.URL = urlOf(t, db)
		source, err := debezium.Open(options, config)
		// A tick must hold at the pace that is shipped.
		if err == nil && !strings.HasSuffix(t.Name(), "/ticks") {
			source.Hurry()
		}
		return inStep{source, db, ends, n}, err
	}
}

func (s inStep) await(ctx context.Context) error {
	*s.n++
	if err := s.db.Exec(ctx, fmt.Sprintf("INSERT INTO in_step VALUES (%d)", *s.n)); err != nil {
		return err
	}
	for found := false; !found; {
		fetches := s.ends.PollFetches(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fetches.EachRecord(func(r *kgo.Record) { found = found || bytes.Contains(r.Value, []byte(".in_step")) })
	}
	return nil
}

func (s inStep) Snapshot(ctx context.Context, tables []capture.Selection, row func(capture.Change) error) (capture.Batch, error) {
	if err := s.await(ctx); err != nil {
		return capture.Batch{}, err
	}
	return s.Source.Snapshot(ctx, tables, row)
}

func (s inStep) Stream(ctx context.Context, tables []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	if err := s.await(ctx); err != nil {
		return nil, err
	}
	return s.Source.Stream(ctx, tables, from)
}

func (s inStep) Audit(ctx context.Context, tables []capture.Selection, auditor capture.Auditor) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	return s.Source.Audit(ctx, tables, auditor)
}

// newCellar returns the suite's app, behind a connector on the shared worker.
func newCellar(t *testing.T, db *servers.Database, config debezium.Config, settings map[string]string) *conformance.Cellar {
	return conformance.NewCellar(t, db, relay(t, db, config, func() { servertest.Debezium(t, connectorFor(db, settings)) }))
}

func TestConformance(t *testing.T) {
	for _, engine := range servertest.Some(1, []servers.Engine{{Name: "postgres"}, {Name: "mysql", Version: "8.4"}}) {
		t.Run(engine.Name, func(t *testing.T) {
			conformance.RunRelayed(t, func(t *testing.T) (*servers.Database, func(capture.Options) (capture.Source, error)) {
				db := servertest.Database(t, engine)
				return db, relay(t, db, debezium.Config{}, func() {
					servertest.Debezium(t, connectorFor(db, nil))
				})
			})
		})
	}
}
