package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// plant writes a record as another program would, and returns its offset.
func (s *site) plant(topic, key string, value []byte, options ...kgo.Opt) int64 {
	stranger, err := kgo.NewClient(append(options, kgo.SeedBrokers(s.broker))...)
	must(s.t, err)
	defer stranger.Close()
	transactional := stranger.BeginTransaction() == nil
	record := &kgo.Record{Topic: topic, Key: []byte(key), Value: value}
	must(s.t, stranger.ProduceSync(s.t.Context(), record).FirstErr())
	if transactional {
		servertest.EndTransaction(s.t, stranger, topic, kgo.TryCommit)
	}
	return record.Offset
}

func TestForeignRecordsArePassedOverOrLeftBehind(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		at := func(offset int64) string { return fmt.Sprint("offset ", offset) }
		s.catchUp()
		first := s.readTopic(s.topic)[0].Value

		repeated := s.plant(s.topic, "", first)
		s.pump(1, 1, 3, 10)
		s.catchUp()
		text := s.plant(s.topic, "", []byte("meant for another topic"))
		s.pump(2, 1, 3, 20)
		s.catchUp()
		for _, command := range []string{"events", "balance"} {
			s.cellar(command)
		}
		for _, command := range []string{"status", "verify"} {
			s.start(command).exits(0).says("2 records of another program", at(text))
		}

		// This one looks like a writer's. A running bridge writes on behind it.
		s.configure("monitoring: {metrics: '127.0.0.1:0'}")
		bridge := s.bridge()
		alike := s.plant(s.topic, "", first, kgo.TransactionalID(s.topic+"-stranger"))
		s.pump(3, 1, 3, 30)
		bridge.awaitMetric("cellar_chain_broken", 1)
		bridge.awaitMetric("cellar_foreign_records_total", 2)
		bridge.stop()
		for _, command := range []string{"events", "balance", "verify"} {
			s.start(command).exits(1).says(at(alike))
		}
		s.start("status").exits(0).says("problem", at(alike))

		file := filepath.Join(t.TempDir(), "backup")
		s.start("backup", file).exits(0).says(fmt.Sprint("offset=", repeated), fmt.Sprint("offset=", text), fmt.Sprint("offset=", alike))
		s.useKafka(s.broker, s.topic+"-clean")
		s.cellar("restore", file)
		s.pump(4, 1, 3, 40)
		s.catchUp()
		expectLedger(t, s.audit(nil), `
			transfer | T1 -10, T3 +10
			transfer | T1 -20, T3 +20
			transfer | T1 -30, T3 +30
			transfer | T1 -40, T3 +40`)
	})
}
