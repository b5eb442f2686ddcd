package e2e

import (
	"context"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// readTopic returns a topic's committed records.
func (s *site) readTopic(topic string) (records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.ConsumeTopics(topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	must(s.t, err)
	defer client.Close()
	ends, err := kadm.NewClient(client).ListEndOffsets(ctx, topic)
	must(s.t, err)

	for end := ends[topic][0].Offset; len(records) == 0 || records[len(records)-1].Offset+1 < end; {
		fetches := client.PollFetches(ctx)
		must(s.t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return slices.DeleteFunc(records, func(r *kgo.Record) bool { return r.Attrs.IsControl() })
}

// writeTopic makes one of a log's topics as an operator would, and fills it.
func (s *site) writeTopic(topic string, records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.DefaultProduceTopic(topic))
	must(s.t, err)
	defer client.Close()

	settings := map[string]*string{"retention.ms": new("-1")}
	if strings.HasSuffix(topic, ".state") {
		settings = map[string]*string{"cleanup.policy": new("compact")}
	}
	_, err = kadm.NewClient(client).CreateTopic(ctx, 1, -1, settings, topic)
	must(s.t, err)
	must(s.t, client.ProduceSync(ctx, records...).FirstErr())
}
