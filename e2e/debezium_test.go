package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

// throughDebezium starts a connector on the site's database, and makes its topics the
// source. enter records a chapter, and returns when Debezium has sent that.
func (s *site) throughDebezium(settings map[string]string) (url string, enter func(chapter)) {
	s.t.Helper()
	// A table without a row has no topic to learn its columns from.
	s.app(tank12Scene.sql() + "; INSERT INTO jobs (id, task) VALUES (100, 'SO2')")
	servertest.Debezium(s.t, servers.NewConnector(s.db, settings))
	broker := servertest.Kafka(s.t).Addr
	url = fmt.Sprintf("debezium://%s/%s", broker, s.db.Name)
	s.configure(fmt.Sprintf("source: {url: %q}", url))

	client, err := kgo.NewClient(kgo.SeedBrokers(broker))
	must(s.t, err)
	s.t.Cleanup(client.Close)
	schema, rows := s.db.Name, int64(s.count("SELECT count(*) FROM tanks"))
	if s.onPostgres() {
		schema = "public"
	}
	await := func() {
		topic := s.db.Name + "." + schema + ".tanks" // the last of the snapshot
		eventually(s.t, "Debezium", func() bool {
			ends, _ := kadm.NewClient(client).ListEndOffsets(s.t.Context(), topic)
			end, _ := ends.Lookup(topic, 0)
			return end.Offset >= rows
		})
	}
	await()
	return url, func(c chapter) {
		s.app(c.sql())
		rows += int64(len(c.tanks))
		await()
	}
}

var debeziumSettings = map[string]string{"provide.transaction.metadata": "true", "heartbeat.interval.ms": "200", "poll.interval.ms": "20"}

func TestTank12ThroughDebezium(t *testing.T) {
	on(t, []setup{{postgres, embedded}}, func(_ *testing.T, s *site) {
		_, enter := s.throughDebezium(debeziumSettings)
		s.playTank12(ledger.OriginLog, enter)
	})
}

// Without heartbeats, each chapter waits half a minute for its window to close.
func TestTank12ThroughDebeziumAsItComes(t *testing.T) {
	servertest.OnlyInMatrix(t)
	on(t, []setup{{postgres, embedded}, {mysql, embedded}}, func(_ *testing.T, s *site) {
		_, enter := s.throughDebezium(nil)
		s.playTank12(ledger.OriginLog, enter)
	})
}

func TestCommandsOnDebeziumsTopics(t *testing.T) {
	on(t, []setup{{postgres, embedded}}, func(t *testing.T, s *site) {
		url, enter := s.throughDebezium(debeziumSettings)
		shows := func(output string, texts ...string) {
			t.Helper()
			for _, text := range texts {
				if !strings.Contains(output, text) {
					t.Errorf("%q is not in\n%s", text, output)
				}
			}
		}
		fresh := s.twin(t)
		must(t, os.Remove(fresh.configFile()))
		drafting := fresh.start("init", url).exits(0)
		shows(drafting.stdout.String()+drafting.stderr.String(), "T12", "4,980")

		s.catchUp()
		enter(tank12Story[0])
		shows(s.cellar("doctor"), "Debezium "+servers.DebeziumVersion+" for postgresql", "retention.ms=-1", "records to read: ")
		shows(s.cellar("status", "--json"), url, `"problems":[]`)
		shows(s.cellar("detach"), "nothing of site")
		s.cellar("resync")
		if events := s.audit(nil); len(ofKind(events, ledger.KindTransfer)) != 1 || len(ofKind(events, ledger.KindAdjust)) != 0 {
			t.Errorf("want the transfer and no adjust, got %+v", events)
		}
	})
}

func TestDecimalsWithoutSchemasAreRefused(t *testing.T) {
	on(t, []setup{{postgres, embedded}}, func(_ *testing.T, s *site) {
		s.throughDebezium(map[string]string{"value.converter": "org.apache.kafka.connect.json.JsonConverter", "value.converter.schemas.enable": "false"})
		s.start("run", "--once").refuses(1, "base64", "decimal.handling.mode=string")
	})
}

func TestSampleRecordsAndTopicsWithoutAny(t *testing.T) {
	on(t, []setup{{postgres, embedded}}, func(t *testing.T, s *site) {
		broker := servertest.Kafka(t).Addr
		client, err := kgo.NewClient(kgo.SeedBrokers(broker))
		must(t, err)
		t.Cleanup(client.Close)
		admin, topic, lsn := kadm.NewClient(client), s.db.Name+".public.", 0
		create := func(table string) {
			_, err := admin.CreateTopic(t.Context(), 1, -1, nil, topic+table)
			must(t, err)
		}
		send := func(op, table string, id int, columns string) {
			lsn++
			must(t, client.ProduceSync(t.Context(), &kgo.Record{
				Topic: topic + table, Key: fmt.Appendf(nil, `{"id":%d}`, id), Timestamp: time.Now().Add(-time.Minute),
				Value: fmt.Appendf(nil, `{"op":%q,"after":{"id":%d,%s},"source":{"connector":"postgresql","ts_ms":%d,"lsn":%d}}`,
					op, id, columns, time.Now().UnixMilli(), lsn),
			}).FirstErr())
		}
		expire := func(table string) {
			ends, err := admin.ListEndOffsets(t.Context(), topic+table)
			must(t, err)
			_, err = admin.DeleteRecords(t.Context(), ends.Offsets())
			must(t, err)
		}
		s.config = map[string]any{}
		s.configure(fmt.Sprintf(`{site: samples, source: {url: "debezium://%s/%s"}, pairing: {window: %s}, vessels: [{table: tanks, name: code}],
  volumes: [{table: tanks, vessel: id, volume: litres}], operations: [{table: jobs, kind: task, from: tank, volume: litres}]}`, broker, s.db.Name, window))

		create("tanks")
		send("r", "tanks", 1, `"code":"T1","litres":4000`)
		send("r", "tanks", 2, `"code":"T2","litres":500`)
		s.start("run", "--once").refuses(2, "operations[0].table", "enter its first row")
		create("jobs")
		send("r", "jobs", 1, `"task":"sample","tank":1,"litres":1`)
		s.catchUp()

		expire("jobs")
		send("u", "tanks", 1, `"code":"T1","litres":3950`)
		s.catchUp()
		s.cellar("verify", "--source")

		expire("tanks")
		s.catchUp()
		s.start("verify", "--source").exits(1)
		_, err = admin.DeleteTopic(t.Context(), topic+"tanks")
		must(t, err)
		s.start("resync").refuses(1, "needs every row of table tanks")
		if got := s.balance(); got["T1"] != 3950_000 || got["T2"] != 500_000 {
			t.Errorf("the book is %v, want 3950 L in T1 and 500 L in T2", got)
		}
	})
}
