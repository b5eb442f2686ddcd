package consumer_test

import (
	"context"
	"crypto/rand"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/consumer"
	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// bridge writes a ledger through sink/kafka, and remembers what it committed.
type bridge struct {
	t      *testing.T
	topic  consumer.Topic
	writer sink.Writer
	head   ledger.Head
	events []ledger.Event
}

func newTopic(addr string) consumer.Topic {
	return consumer.Topic{Brokers: []string{addr}, Name: "consumer-" + rand.Text()}
}

func newBridge(t *testing.T, addr string) *bridge {
	b := &bridge{t: t, topic: newTopic(addr)}
	b.takeOver("")
	return b
}

// takeOver starts a new writer, which aborts what the last one left open.
func (b *bridge) takeOver(registry string) {
	b.t.Helper()
	log, err := kafka.Open(kafka.Config{Brokers: b.topic.Brokers, Topic: b.topic.Name, Registry: broker.Registry{URL: registry}})
	must(b.t, err)
	b.t.Cleanup(func() { log.Close() })
	writer, err := log.Acquire(b.t.Context(), sink.Claim{Writer: rand.Text()})
	must(b.t, err)
	b.t.Cleanup(func() { writer.Close(context.Background()) })
	b.writer = writer
}

// begin leaves the events on the topic in an open transaction, and returns the
// function that commits it. The writer sends nothing early unless it has a
// megabyte, so that much follows them.
func (b *bridge) begin(events ...ledger.Event) (commit func()) {
	b.t.Helper()
	events = append(events, bulky(300)...)
	commit = b.stage(events)
	recordsUpTo(b.t, b.topic, kgo.ReadUncommitted(), events[0].ID)
	return commit
}

func (b *bridge) commit(events ...ledger.Event) { b.stage(events)() }

func (b *bridge) stage(events []ledger.Event) (commit func()) {
	b.t.Helper()
	head := b.head
	var batch sink.Batch
	for i := range events {
		e := &events[i]
		e.ID, e.Site, e.Basis, e.EventTime = rand.Text(), "hillside", ledger.Stated, time.Now()
		e.Evidence.Origin = ledger.OriginLog
		record, err := head.Append(e, time.Now(), nil)
		must(b.t, err)
		batch.Records = append(batch.Records, record)
	}
	must(b.t, b.writer.Append(b.t.Context(), batch))
	return func() {
		b.t.Helper()
		must(b.t, b.writer.Commit(b.t.Context()))
		b.head, b.events = head, append(b.events, events...)
	}
}

// roughDay writes seven events in both framings. Aborted transactions lie
// before, between and after them, and one of those takes several fetches.
func roughDay(t *testing.T) *bridge {
	b := newBridge(t, servertest.Kafka(t).Addr)
	registry := fakeRegistry(t)

	b.begin(opening("T1", 9999))
	b.takeOver("")
	b.commit(opening("T1", 5000), opening("T2", 0), opening("B7", 225))
	b.begin(transfer("T1", "T2", 111))
	b.takeOver("")
	b.begin(bulky(600)...)
	b.takeOver(registry)
	b.commit(transfer("T1", "T2", 1200), ledger.Event{Kind: ledger.KindTop, Postings: []ledger.Posting{
		into("T1", -2500), into("B7", 2500), into("B7", -2500), {Account: ledger.AccountLoss, Volume: 2500},
	}})
	b.begin(transfer("T2", "T1", 333))
	b.takeOver("")
	b.commit(ledger.Event{Kind: ledger.KindDescribe, Subject: &ledger.Subject{Type: ledger.SubjectVessel, ID: "vessels/T2", Name: "Großer Tank"}})
	b.commit(transfer("T2", "T1", 200))
	b.begin(transfer("T1", "T2", 444))
	b.takeOver("")
	return b
}

func into(vessel string, volume ledger.Volume) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: "vessels/" + vessel, Vessel: vessel, Volume: volume}
}

func opening(vessel string, litres ledger.Volume) ledger.Event {
	return ledger.Event{Kind: ledger.KindOpeningBalance, Operator: "mara", Postings: []ledger.Posting{
		into(vessel, litres*ledger.Litre), {Account: ledger.AccountOpening, Volume: -litres * ledger.Litre},
	}}
}

func transfer(from, to string, litres ledger.Volume) ledger.Event {
	return ledger.Event{Kind: ledger.KindTransfer, Postings: []ledger.Posting{
		into(from, -litres*ledger.Litre), into(to, litres*ledger.Litre),
	}}
}

// bulky returns events of about 4 KiB each, which hardly compress.
func bulky(count int) []ledger.Event {
	events := make([]ledger.Event, count)
	for i := range events {
		events[i] = transfer("T1", "T2", 1)
		for range 150 {
			events[i].Reason += rand.Text()
		}
	}
	return events
}

func fakeRegistry(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Write([]byte(`{"id": 7}`)) //nolint:errcheck // The writer would report it.
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// recordsUpTo reads a topic with franz-go, as far as the record with a key.
func recordsUpTo(t *testing.T, topic consumer.Topic, level kgo.IsolationLevel, key string) []*kgo.Record {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(topic.Brokers...), kgo.ConsumeTopics(topic.Name), kgo.FetchIsolationLevel(level))
	must(t, err)
	defer client.Close()
	ctx := bounded(t)
	var records []*kgo.Record
	for {
		fetches := client.PollFetches(ctx)
		must(t, fetches.Err())
		for record := range fetches.RecordsAll() {
			records = append(records, record)
			if string(record.Key) == key {
				return records
			}
		}
	}
}

// forge returns a new topic that holds the bridge's committed records, as edited.
func (b *bridge) forge(t *testing.T, edit func([]*kgo.Record) []*kgo.Record) consumer.Topic {
	t.Helper()
	records := edit(recordsUpTo(t, b.topic, kgo.ReadCommitted(), b.events[len(b.events)-1].ID))
	forged := newTopic(b.topic.Brokers[0])
	client := create(t, forged, 1)
	for _, r := range records {
		must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: forged.Name, Key: r.Key, Value: r.Value, Headers: r.Headers}).FirstErr())
	}
	return forged
}

// create makes a topic, and returns a client once the topic is served.
func create(t *testing.T, topic consumer.Topic, partitions int32) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(topic.Brokers...), kgo.MetadataMinAge(20*time.Millisecond))
	must(t, err)
	t.Cleanup(client.Close)
	ctx, admin := bounded(t), kadm.NewClient(client)
	_, err = admin.CreateTopic(ctx, partitions, 1, nil, topic.Name)
	must(t, err)
	for {
		if ends, err := admin.ListEndOffsets(ctx, topic.Name); err == nil && ends.Error() == nil && len(ends) > 0 {
			return client
		}
		must(t, ctx.Err())
		time.Sleep(20 * time.Millisecond)
	}
}

// bounded keeps a test that would hang from taking the others with it.
func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func collect(events iter.Seq2[consumer.Event, error]) (all []consumer.Event, err error) {
	for event, err := range events {
		if err != nil {
			return all, err
		}
		all = append(all, event)
	}
	return all, nil
}

// expect reads a topic after a position, and compares what it finds.
func expect(t *testing.T, topic consumer.Topic, after consumer.Position, want []ledger.Event) []consumer.Event {
	t.Helper()
	got, err := collect(topic.Read(bounded(t), after))
	must(t, err)
	var events []ledger.Event
	for _, event := range got {
		events = append(events, event.Event)
	}
	if diff := cmp.Diff(want, events, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("after event %d (-want +got):\n%.4000s", after.Head.Seq, diff)
	}
	return got
}

func says(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error that says %q", err, word)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
