package servertest

import (
	"context"
	"os"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// Kafka returns the shared broker, or the one at CELLAR_TEST_KAFKA (host:port).
// Use only its Addr, and topic names that no other test or run would.
func Kafka(t testing.TB) *servers.Kafka {
	t.Helper()
	return share(t, "kafka", func(ctx context.Context) (*servers.Kafka, func() error, error) {
		if addr := os.Getenv("CELLAR_TEST_KAFKA"); addr != "" {
			return &servers.Kafka{Addr: addr}, func() error { return nil }, nil
		}
		if !servers.KafkaInstalled() && dockerAnswers() {
			return brokerContainer(ctx)
		}
		broker, err := servers.StartKafka(ctx, servers.KafkaOptions{QuickStart: true})
		if err != nil {
			return nil, nil, err
		}
		return broker, broker.Close, nil
	})
}

// PrivateKafka starts a broker for this test alone.
func PrivateKafka(t testing.TB, options servers.KafkaOptions) *servers.Kafka {
	t.Helper()
	skipIfShort(t)
	options.QuickStart = true
	broker, err := servers.StartKafka(t.Context(), options)
	require(t, err)
	closeAfter(t, broker.Close)
	return broker
}
