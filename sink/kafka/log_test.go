package kafka_test

import (
	"crypto/rand"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

func TestMain(m *testing.M) { servertest.Main(m) }

var must = sinktest.Must

// newLedger names a ledger that does not exist yet.
func newLedger(broker string) kafka.Config {
	return kafka.Config{Brokers: []string{broker}, Topic: "ledger-" + rand.Text()[:10]}
}

func onShared(t testing.TB) kafka.Config { return newLedger(servertest.Kafka(t).Addr) }

func open(t testing.TB, config kafka.Config) *kafka.Log {
	t.Helper()
	log, err := kafka.Open(config)
	must(t, err)
	t.Cleanup(func() { log.Close() })
	return log
}

func acquireError(t *testing.T, config kafka.Config) error {
	w, err := open(t, config).Acquire(t.Context(), sink.Claim{Writer: "another"})
	if err == nil {
		must(t, w.Close(t.Context()))
	}
	return err
}

// outsider is an ordinary client, which goes round the log.
func outsider(t *testing.T, config kafka.Config, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(config.Brokers...))...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func admin(t *testing.T, config kafka.Config) *kadm.Client {
	return kadm.NewClient(outsider(t, config))
}

func TestConformance(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Opener {
		config := onShared(t)
		return func() sink.Log { return open(t, config) }
	})
}

func BenchmarkCommit(b *testing.B) {
	sinktest.Benchmark(b, func(b *testing.B) sink.Log { return open(b, onShared(b)) })
}
