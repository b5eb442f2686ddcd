package servertest

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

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

// EndTransaction ends the producer's transaction, and waits until the topic shows that.
// A broker answers when it has decided the outcome, and marks the topic only afterwards.
func EndTransaction(t testing.TB, producer *kgo.Client, topic string, outcome kgo.TransactionEndTry) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	admin := kadm.NewClient(producer)
	written := endOffset(ctx, t, admin.ListEndOffsets, topic)
	if err := producer.EndTransaction(ctx, outcome); err != nil {
		t.Fatal(err)
	}
	for endOffset(ctx, t, admin.ListCommittedOffsets, topic) < written {
		time.Sleep(5 * time.Millisecond)
	}
}

func endOffset(ctx context.Context, t testing.TB, list func(context.Context, ...string) (kadm.ListedOffsets, error), topic string) int64 {
	t.Helper()
	offsets, err := list(ctx, topic)
	if err = errors.Join(err, offsets.Error()); err != nil {
		t.Fatal(err)
	}
	return offsets[topic][0].Offset
}
