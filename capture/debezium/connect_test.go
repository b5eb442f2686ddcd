package debezium_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/debezium"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func admin(t *testing.T, addr string) *kadm.Client {
	client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.MetadataMinAge(10*time.Millisecond))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return kadm.NewClient(client)
}

func records(c *conformance.Cellar, topic string) (n int64) {
	ends, err := admin(c.T, servertest.Kafka(c.T).Addr).ListEndOffsets(c.Ctx, c.DB.Name+topic)
	c.Must(err)
	ends.Each(func(end kadm.ListedOffset) { n += max(0, end.Offset) })
	return n
}

func wantError(c *conformance.Cellar, err error, gap bool, want string) {
	c.Helper()
	if _, is := errors.AsType[*capture.GapError](err); err == nil || is != gap || !strings.Contains(err.Error(), want) {
		c.Errorf("got %v, want %q in an error that is a gap: %t", err, want, gap)
	}
}

func nextError(c *conformance.Cellar, stream capture.Stream) (err error) {
	for err == nil {
		_, err = stream.Next(c.Ctx)
	}
	return err
}

// One worker has a connector with transaction metadata and one without, on the same
// database and each with three partitions to a table.
func TestConnectIsKilled(t *testing.T) {
	servertest.OnlyInMatrix(t) // TestCrashesNeitherLoseNorDouble is the quick one.
	db := servertest.Postgres(t)
	spread := map[string]string{
		"topic.creation.default.partitions": "3", "topic.creation.groups": "ends",
		"topic.creation.ends.include": ".*transaction", "topic.creation.ends.partitions": "1",
	}
	bare := connectorFor(db, spread)
	bare["name"], bare["topic.prefix"], bare["slot.name"], bare["publication.name"] = "bare", db.Name+"_bare", db.Name+"_bare", "bare"
	bare["provide.transaction.metadata"] = "false"
	var worker *servers.Debezium
	c := conformance.NewCellar(t, db, relay(t, db, debezium.Config{}, func() {
		worker = servertest.PrivateDebezium(t, servers.DebeziumOptions{
			Connectors: []servers.Connector{connectorFor(db, spread), bare}, Worker: map[string]string{"offset.flush.interval.ms": "3600000"},
		})
	}))
	restart := func(end func()) {
		end()
		c.Must(worker.Start(c.Ctx))
		c.Must(errors.Join(worker.AwaitStreaming(c.Ctx, db.Name), worker.AwaitStreaming(c.Ctx, "bare")))
	}
	other, err := debezium.Open(capture.Options{URL: urlOf(t, db) + "_bare"}, debezium.Config{})
	c.Must(err)
	defer other.Close()
	c.Start()
	restart(worker.Stop) // It stores its offsets now, and never again.

	var streams []capture.Stream
	for _, source := range []capture.Source{c.Source, other} {
		tick, err := source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil })
		c.Must(err)
		stream, err := source.Stream(c.Ctx, c.Tables, tick.Checkpoint)
		c.Must(err)
		streams = append(streams, stream)
	}
	work := func(from, to int) (want []string) {
		for n := from; n < to; n++ {
			c.Exec(fmt.Sprintf("BEGIN; UPDATE tanks SET litres = %d WHERE id = 1; INSERT INTO work VALUES (%[1]d, 1); "+
				"UPDATE tanks SET litres = %[1]d WHERE id = 2; COMMIT", n))
			want = append(want, fmt.Sprintf("update tanks 1 %d; insert work %[1]d 1; update tanks 2 %[1]d", n))
		}
		return want
	}
	// expect holds the first stream to whole transactions, and the second to each change once.
	expect := func(want []string) {
		var whole []string
		for len(whole) < len(want) {
			whole = append(whole, c.Spell(c.NextChanges(streams[0]))...)
		}
		c.Equal("with metadata", whole, want)
		changes := map[string]int{}
		for change := range strings.SplitSeq(strings.Join(want, "; "), "; ") {
			changes[change] = 1
		}
		for n := 3 * len(want); n > 0; {
			for change := range strings.SplitSeq(c.Spell(c.NextChanges(streams[1]))[0], "; ") {
				n--
				if changes[change] != 1 {
					t.Fatalf("without metadata, %q came again", change)
				}
				changes[change]++
			}
		}
	}
	expect(work(0, 20))
	unread := work(20, 60)
	restart(worker.Kill)
	expect(append(unread, work(60, 70)...))
	for _, topic := range []string{".public.work", "_bare.public.work"} {
		if n := records(c, topic); n < 70+20 {
			t.Errorf("%s has %d records, so nothing was sent again", topic, n)
		}
	}
}

// registry takes schemas as Apicurio's converter registers them, and gives them by Confluent's API.
func registry(t *testing.T) string {
	var (
		mu      sync.Mutex
		schemas []string
		mux     = http.NewServeMux()
	)
	mux.HandleFunc("POST /apis/registry/v2/groups/{group}/artifacts", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var extended struct{ Content string }
		_ = json.Unmarshal(body, &extended)
		if extended.Content == "" {
			extended.Content = string(body)
		}
		mu.Lock()
		defer mu.Unlock()
		schemas = append(schemas, extended.Content)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id": %q, "version": "1", "type": "AVRO", "globalId": %d, "contentId": %[2]d}`, r.Header.Get("X-Registry-ArtifactId"), len(schemas))
	})
	mux.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(w).Encode(map[string]string{"schema": schemas[id-1]})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func converter(class string, settings ...string) map[string]string {
	all := map[string]string{"key.converter": class, "value.converter": class}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if rest, is := strings.CutPrefix(name, "."); is {
			all["key.converter."+rest], all["value.converter."+rest] = value, value
		} else {
			all[name] = value
		}
	}
	return all
}

const jsonConverter = "org.apache.kafka.connect.json.JsonConverter"

func TestEachEncodingGivesTheSameValues(t *testing.T) {
	url := registry(t)
	all := []string{"id", "fixed", "free", "stamped", "note", "dipped", "day"}
	for name, format := range map[string]struct {
		settings map[string]string
		columns  []string
	}{
		"precise": {nil, all},
		"avro": {converter("io.apicurio.registry.utils.converter.AvroConverter", ".apicurio.registry.url="+url+"/apis/registry/v2", ".apicurio.registry.auto-register=true",
			".apicurio.registry.as-confluent=true", ".apicurio.registry.headers.enabled=false", ".apicurio.registry.dereference-schema=true"), all},
		"strings":    {converter(jsonConverter, "decimal.handling.mode=string", "time.precision.mode=isostring"), all},
		"doubles":    {converter(jsonConverter, "decimal.handling.mode=double", "time.precision.mode=connect"), all},
		"no schemas": {converter(jsonConverter, ".schemas.enable=false", "decimal.handling.mode=string"), all[:3]},
	} {
		t.Run(name, func(t *testing.T) {
			db := servertest.Postgres(t)
			if err := db.Exec(t.Context(), `
				CREATE TABLE dips (id integer PRIMARY KEY, fixed numeric(10,3), free numeric, stamped timestamptz, note text, dipped timestamp, day date);
				ALTER TABLE dips ALTER note SET STORAGE EXTERNAL;
				INSERT INTO dips VALUES (1, 4990.5, -1.25, '2026-03-04 08:12:00.25+01', repeat('x', 5000), '2026-03-04 08:12:00.25', '2026-03-04')`); err != nil {
				t.Fatal(err)
			}
			numbers := []capture.Column{{Name: "fixed", Type: capture.Number}, {Name: "free", Type: capture.Number}}
			c := newCellar(t, db, debezium.Config{Registry: broker.Registry{URL: url}, Expect: []capture.Table{{Name: "dips", Columns: numbers}}}, format.settings)
			c.Tables = []capture.Selection{{Table: "dips", Columns: format.columns}}
			want := capture.Row{
				capture.NumberValue("1"), capture.NumberValue("4990.5"), capture.NumberValue("-1.25"),
				{Type: capture.Instant, Text: "2026-03-04T07:12:00.25Z"}, {Type: capture.Text, Text: strings.Repeat("x", 5000)},
				{Type: capture.Clock, Text: "2026-03-04 08:12:00.25"}, {Type: capture.Clock, Text: "2026-03-04"},
			}
			n := len(format.columns)
			from, rows := c.Snapshot()
			c.Equal("the snapshot", rows, []capture.Change{{Op: capture.Insert, New: want[:n]}})

			tables, err := c.Source.Describe(c.Ctx, []string{"dips"})
			c.Must(err)
			c.Equal("the key", tables[0].Key, []string{"id"})
			types := map[string]capture.Type{}
			for _, column := range tables[0].Columns {
				types[column.Name] = column.Type
			}
			for i, column := range format.columns {
				c.Equal("the type of "+column, types[column], want[i].Type)
			}

			c.Exec("UPDATE dips SET id = 2")
			want[0] = capture.NumberValue("2")
			_, rows = c.Snapshot()
			c.Equal("a later snapshot", rows, []capture.Change{{Op: capture.Insert, New: want[:n]}})
			want[4] = capture.Value{Type: capture.Missing}
			old := append(capture.Row{capture.NumberValue("1")}, make(capture.Row, n-1)...)
			c.Equal("the stream", c.NextChanges(c.Stream(from)).Changes, []capture.Change{{Op: capture.Update, Old: old, New: want[:n]}})
		})
	}
}

func TestFlattenedEventsAreRefused(t *testing.T) {
	c := newCellar(t, servertest.Postgres(t), debezium.Config{}, map[string]string{
		"transforms": "flat", "transforms.flat.type": "io.debezium.transforms.ExtractNewRecordState",
	})
	_, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil })
	wantError(c, err, false, ".public.tanks, partition 0, offset 1: it is no change event")
	_, err = c.Source.Describe(c.Ctx, []string{"tanks"})
	wantError(c, err, false, "ExtractNewRecordState")
}

func TestSnapshotsInMidStreamAndRetention(t *testing.T) {
	db := servertest.Postgres(t)
	if err := db.Exec(t.Context(), "CREATE TABLE signals (id varchar(42) PRIMARY KEY, type varchar(32), data varchar(2048))"); err != nil {
		t.Fatal(err)
	}
	c := newCellar(t, db, debezium.Config{}, map[string]string{"signal.data.collection": "public.signals"})
	signal := func(kind string) {
		c.Exec(fmt.Sprintf(`INSERT INTO signals VALUES (gen_random_uuid(), 'execute-snapshot', '{"type": "%s", "data-collections": ["public.tanks"]}')`, kind))
	}
	from := c.Start()
	stream := c.Stream(from)
	signal("incremental")
	var reread []string
	for len(reread) < 2 {
		reread = append(reread, strings.Split(c.Spell(c.NextChanges(stream))[0], "; ")...)
	}
	c.Equal("an incremental snapshot", reread, []string{"update tanks 1 5000", "update tanks 2 3000"})

	brokers, tanks := admin(t, servertest.Kafka(t).Addr), db.Name+".public.tanks"
	var expired kadm.Offsets
	expired.AddOffset(tanks, 0, 3, -1)
	_, err := brokers.DeleteRecords(c.Ctx, expired)
	c.Must(err)
	_, err = c.Source.Stream(c.Ctx, c.Tables, from)
	wantError(c, err, true, "no longer has offset 2")
	_, err = c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil })
	wantError(c, err, false, "has expired")

	signal("blocking")
	wantError(c, nextError(c, stream), true, "new snapshot of table tanks")
	from, rows := c.Snapshot()
	c.Equal("the fix", c.Spell(capture.Batch{Changes: rows}), []string{"insert tanks 1 5000; insert tanks 2 3000"})

	stream = c.Stream(from)
	_, err = brokers.DeleteTopic(c.Ctx, tanks)
	c.Must(err)
	wantError(c, nextError(c, stream), true, "deleted or made anew")
	groups, err := brokers.ListGroups(c.Ctx)
	c.Must(err)
	if os.Getenv("CELLAR_TEST_KAFKA") == "" {
		c.Equal("consumer groups", groups.Groups(), []string{})
	}
}
