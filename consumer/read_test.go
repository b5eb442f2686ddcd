package consumer_test

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/consumer"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

var start consumer.Position

func TestAbortedTransactions(t *testing.T) {
	t.Parallel()
	b := roughDay(t)
	events := expect(t, b.topic, start, b.events)

	t.Run("the topic is as rough as it is meant to be", func(t *testing.T) {
		records := recordsUpTo(t, b.topic, kgo.ReadUncommitted(), b.events[6].ID)
		size, framings, producers := 0, map[byte]bool{}, map[int64]bool{}
		for _, r := range records {
			size += len(r.Value)
			framings[r.Value[0]], producers[r.ProducerID] = true, true
		}
		if size < 5<<20 || len(framings) != 2 || len(producers) != 1 {
			t.Errorf("%d bytes, in the framings %v, by the producers %v", size, framings, producers)
		}
	})

	t.Run("resuming after any event", func(t *testing.T) {
		for i, event := range events {
			expect(t, b.topic, event.Position, b.events[i+1:])
		}
	})

	t.Run("a position that is not this topic's is refused", func(t *testing.T) {
		last := events[6].Position
		for name, position := range map[string]consumer.Position{
			"another head":     {Offset: last.Offset, Head: events[5].Position.Head},
			"an early offset":  {Offset: last.Offset - 1, Head: last.Head},
			"an aborted event": {Offset: last.Offset + 2, Head: last.Head},
			"no head":          {Offset: last.Offset},
			"beyond the end":   {Offset: last.Offset + 1000, Head: last.Head},
		} {
			t.Run(name, func(t *testing.T) {
				_, err := collect(b.topic.Follow(bounded(t), position))
				says(t, err, "offset", "saved position")
			})
		}
	})

	// If this fails after an upgrade of kafka-go, its Reader may have become enough.
	t.Run("kafka-go's own Reader returns an aborted event, and the chain accepts it", func(t *testing.T) {
		reader := kafkago.NewReader(kafkago.ReaderConfig{
			Brokers: b.topic.Brokers, Topic: b.topic.Name, IsolationLevel: kafkago.ReadCommitted, QueueCapacity: 1,
		})
		defer reader.Close()
		message, err := reader.ReadMessage(bounded(t))
		must(t, err)
		event, err := new(ledger.Head).Follow(message.Value)
		must(t, err)
		if got := event.Postings[0].Volume; got != 9999*ledger.Litre {
			t.Errorf("its first event opens with %s L, not with the aborted 9999", got)
		}
	})

	t.Run("kcat", func(t *testing.T) { testKcat(t, b, events) })
	forged := forgeries(t, b)
	t.Run("a damaged copy fails at its offset", func(t *testing.T) { testForgeries(t, forged) })
	t.Run("the Python example", func(t *testing.T) { testExample(t, pythonExample(t), b, forged) })
	t.Run("the Go example", func(t *testing.T) {
		example := goExample(t)
		testExample(t, example, b, forged)

		resuming := program{example[0], "-state", filepath.Join(t.TempDir(), "book.json")}
		printsBalances(t, resuming, b)
		printsBalances(t, resuming, b)
		_, err := resuming.run(t, forged[0].topic)
		says(t, err, "saved position")
	})
}

func TestOtherProgramsRecordsArePassedOver(t *testing.T) {
	t.Parallel()
	b := newBridge(t, servertest.Kafka(t).Addr)
	b.commit(opening("T1", 5000), opening("T2", 0))
	forged, head := b.events[0], b.head
	next, err := head.Append(&forged, time.Now(), nil)
	must(t, err)
	stranger, err := kgo.NewClient(kgo.SeedBrokers(b.topic.Brokers...))
	must(t, err)
	defer stranger.Close()
	for _, value := range [][]byte{next.Data(), []byte("hello"), nil} {
		must(t, stranger.ProduceSync(t.Context(), &kgo.Record{Topic: b.topic.Name, Value: value}).FirstErr())
	}
	events := expect(t, b.topic, start, b.events)
	b.commit(transfer("T1", "T2", 100))
	expect(t, b.topic, events[1].Position, b.events[2:])
}

func TestResumingInsideAStrangersAbortedTransaction(t *testing.T) {
	t.Parallel()
	b := newBridge(t, servertest.Kafka(t).Addr)
	b.commit(opening("T1", 5000), opening("T2", 0), transfer("T1", "T2", 100))

	topic := newTopic(b.topic.Brokers[0])
	copier := create(t, topic, 1)
	stranger, err := kgo.NewClient(kgo.SeedBrokers(topic.Brokers...), kgo.TransactionalID(topic.Name))
	must(t, err)
	defer stranger.Close()
	must(t, stranger.BeginTransaction())
	for _, r := range recordsUpTo(t, b.topic, kgo.ReadCommitted(), b.events[2].ID) {
		must(t, stranger.ProduceSync(t.Context(), &kgo.Record{Topic: topic.Name, Value: []byte("hello")}).FirstErr())
		must(t, copier.ProduceSync(t.Context(), &kgo.Record{Topic: topic.Name, Key: r.Key, Value: r.Value}).FirstErr())
	}
	expect(t, topic, start, nil)
	servertest.EndTransaction(t, stranger, topic.Name, kgo.TryAbort)

	for i, event := range expect(t, topic, start, b.events) {
		expect(t, topic, event.Position, b.events[i+1:])
	}
}

func TestAnOpenTransactionIsNeitherReadNorAwaited(t *testing.T) {
	t.Parallel()
	b := newBridge(t, servertest.Kafka(t).Addr)
	expect(t, b.topic, start, nil)
	commit := b.begin(opening("T1", 5000))
	expect(t, b.topic, start, nil)
	commit()
	commit = b.begin(transfer("T1", "T2", 100))
	seen := expect(t, b.topic, start, b.events)
	t.Run("by the Python example", func(t *testing.T) {
		out, err := pythonExample(t).run(t, b.topic)
		if err != nil || !strings.Contains(out, b.head.Hash.String()) {
			t.Errorf("got %q and %v, want the head %s", out, err, b.head.Hash)
		}
	})
	commit()
	expect(t, b.topic, seen[len(seen)-1].Position, b.events[len(seen):])
}

func TestReadEndsWhereTheTopicDidWhenItBegan(t *testing.T) {
	t.Parallel()
	b := newBridge(t, servertest.Kafka(t).Addr)
	b.commit(bulky(600)...)
	var head ledger.Head
	want := b.head
	for event, err := range b.topic.Read(bounded(t), start) {
		must(t, err)
		head = event.Position.Head
		if head.Seq == 1 {
			b.commit(transfer("T1", "T2", 100))
		}
	}
	if head != want {
		t.Errorf("it ended at %v, want %v", head, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range b.topic.Read(ctx, start) {
		cancel()
		errs = append(errs, err)
	}
	if !slices.Equal(errs, []error{nil, context.Canceled}) {
		t.Errorf("cancelled at the first event, it yielded %v", errs)
	}
}

func TestWhatIsNoLedgerIsRefused(t *testing.T) {
	t.Parallel()
	addr := servertest.Kafka(t).Addr
	refusal := func(topic consumer.Topic) error {
		_, err := collect(topic.Follow(bounded(t), start))
		return err
	}
	says(t, refusal(consumer.Topic{}), "needs Brokers and a Name")

	missing := newTopic(addr)
	err := refusal(missing)
	says(t, err, missing.Name, "check the topic's name")
	if !errors.Is(err, kafkago.UnknownTopicOrPartition) {
		t.Errorf("%v hides kafka-go's error", err)
	}

	wide := newTopic(addr)
	create(t, wide, 2)
	says(t, refusal(wide), "2 partitions")

	beheaded := newTopic(addr)
	client := create(t, beheaded, 1)
	must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: beheaded.Name}).FirstErr())
	_, err = kadm.NewClient(client).DeleteRecords(t.Context(), kadm.OffsetsList{{Topic: beheaded.Name, At: 1}}.Offsets())
	must(t, err)
	says(t, refusal(beheaded), "offset 0", "lost events")
}

func TestFranzGoIsNotLinked(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../examples/balances").Output()
	must(t, err)
	if deps := string(out); strings.Contains(deps, "franz-go") || !strings.Contains(deps, "kafka-go") {
		t.Errorf("the dependencies are:\n%s", deps)
	}
}
