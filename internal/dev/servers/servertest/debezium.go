package servertest

import (
	"context"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// Debezium starts a connector on the shared worker, which writes to the shared
// broker. It returns once the connector streams, and removes it when the test ends.
func Debezium(t testing.TB, connector servers.Connector) *servers.Debezium {
	t.Helper()
	broker := Kafka(t)
	worker := share(t, "debezium", func(ctx context.Context) (*servers.Debezium, func() error, error) {
		worker, err := servers.StartDebezium(ctx, servers.DebeziumOptions{Broker: broker.Addr, Avro: true, QuickStart: true})
		if err != nil {
			return nil, nil, err
		}
		return worker, worker.Close, nil
	})
	require(t, worker.Add(t.Context(), connector))
	closeAfter(t, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		return worker.Remove(ctx, connector.Name())
	})
	require(t, worker.AwaitStreaming(t.Context(), connector.Name()))
	return worker
}

// PrivateDebezium starts a worker for this test alone, on the shared broker unless
// the options name one, and returns once its connectors stream.
func PrivateDebezium(t testing.TB, options servers.DebeziumOptions) *servers.Debezium {
	t.Helper()
	skipIfShort(t)
	options.QuickStart = true
	if options.Broker == "" {
		options.Broker = Kafka(t).Addr
	}
	worker, err := servers.StartDebezium(t.Context(), options)
	require(t, err)
	closeAfter(t, worker.Close)
	for _, connector := range options.Connectors {
		require(t, worker.AwaitStreaming(t.Context(), connector.Name()))
	}
	return worker
}
