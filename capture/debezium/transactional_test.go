package debezium_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/debezium"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// A distributed Connect with exactly.once.support writes in Kafka's transactions. A
// standalone one cannot, so these records, in the manner of SQL Server's, are the test's own.
func TestAbortedRecordsAndMarkersAreNoChangesAndNoGap(t *testing.T) {
	addr, prefix := servertest.Kafka(t).Addr, "app"+rand.Text()
	topic := prefix + ".winery.dbo.tanks"
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	c := &conformance.Cellar{T: t, Ctx: ctx, Tables: []capture.Selection{{Table: "tanks", Columns: []string{"id", "litres"}}}}
	_, err := admin(t, addr).CreateTopic(ctx, 1, 1, nil, topic)
	c.Must(err)
	producer, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.TransactionalID(prefix), kgo.DefaultProduceTopic(topic), kgo.MetadataMinAge(10*time.Millisecond))
	c.Must(err)
	defer producer.Close()
	send := func(op string, litres int, outcome kgo.TransactionEndTry) {
		c.Must(producer.BeginTransaction())
		c.Must(producer.ProduceSync(ctx, &kgo.Record{Key: []byte(`{"id": 1}`), Value: fmt.Appendf(nil, `{"op": %q, "after": {"id": 1, "litres": %d},
			"source": {"connector": "sqlserver", "name": %q, "ts_ms": 1772611920000, "snapshot": "last",
				"commit_lsn": "00000027:%08[2]x:0005", "change_lsn": "00000027:%08[2]x:0003", "event_serial_no": 2}}`, op, litres, prefix)}).FirstErr())
		servertest.EndTransaction(t, producer, topic, outcome)
	}
	source, err := debezium.Open(capture.Options{URL: "debezium://" + addr + "/" + prefix}, debezium.Config{})
	c.Must(err)
	defer source.Close()
	source.Hurry()
	c.Source = source

	send("r", 1, kgo.TryCommit)
	send("u", 2, kgo.TryAbort)
	stream := c.Stream(c.Start())
	send("u", 3, kgo.TryCommit)
	send("u", 4, kgo.TryAbort)
	send("u", 5, kgo.TryCommit)
	c.Equal("the changes", c.Spell(c.NextChanges(stream), c.NextChanges(stream)), []string{"update tanks 1 3", "update tanks 1 5"})
}
