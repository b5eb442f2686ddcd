package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

func TestForeignRecordsAreNamedAndLeftBehind(t *testing.T) {
	on(t, []setup{{postgres, kafka}}, func(t *testing.T, s *site) {
		stranger, err := kgo.NewClient(kgo.SeedBrokers(s.broker))
		must(t, err)
		defer stranger.Close()
		plant := func(topic, key string, value []byte) int64 {
			record := &kgo.Record{Topic: topic, Key: []byte(key), Value: value}
			must(t, stranger.ProduceSync(t.Context(), record).FirstErr())
			return record.Offset
		}
		at := func(offset int64) string { return fmt.Sprint("offset ", offset) }

		// A running bridge writes on behind them, and every reader stops at the first.
		bridge := s.bridge()
		repeated := plant(s.topic, "", s.readTopic(s.topic)[0].Value)
		text := plant(s.topic, "", []byte("meant for another topic"))
		s.pump(1, 1, 3, 10)
		bridge.until("the transfer is booked", func() bool { records := s.readTopic(s.topic); return records[len(records)-1].Offset > text })
		bridge.stop()
		for _, command := range []string{"events", "balance", "verify"} {
			s.start(command).exits(1).says(at(repeated))
		}

		last := plant(s.topic, "", []byte("this too"))
		s.start("run", "--once").exits(1).says(at(last), "cellar backup", "cellar restore")

		inState := plant(s.topic+".state", "stray", []byte("and this"))
		s.start("run", "--once").exits(1).says(at(inState), `"stray"`, "tombstone")
		plant(s.topic+".state", "stray", nil)

		file := filepath.Join(t.TempDir(), "backup")
		s.start("backup", file).exits(0).says(fmt.Sprint("offset=", repeated), fmt.Sprint("offset=", text))
		s.useKafka(s.broker, s.topic+"-clean")
		s.cellar("restore", file)
		s.pump(2, 1, 3, 20)
		s.catchUp()
		expectLedger(t, s.audit(nil), `
			transfer | T1 -10, T3 +10
			transfer | T1 -20, T3 +20`)
	})
}
