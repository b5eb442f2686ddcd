package debezium

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cellarledger/cellarledger/internal/base/broker"
)

const (
	readCommitted = 1
	// fetchBytes is of compressed batches. The first batch comes whatever its size.
	fetchBytes = 256 << 10
	// attempt is how long one request may take.
	attempt = 10 * time.Second

	earliest, latest = -2, -1 // as ListOffsets spells them
)

// kafka asks the brokers itself, without a consumer: a merge needs to read each
// partition at its own pace, and to know how far each went at one moment.
type kafka struct {
	client *kgo.Client
	name   string // for messages
	sasl   broker.SASL

	mu     sync.Mutex
	topics map[string]kmsg.MetadataResponseTopic
}

func newKafka(brokers []string, config Config) (*kafka, error) {
	client, err := broker.NewClient(brokers, config.TLS, config.SASL, kgo.DialTimeout(attempt/2))
	return &kafka{
		client: client, name: "Kafka at " + strings.Join(brokers, ","), sasl: config.SASL,
		topics: map[string]kmsg.MetadataResponseTopic{},
	}, err
}

func (k *kafka) close() { k.client.Close() }

func ask[R kmsg.Response](ctx context.Context, k *kafka, of kmsg.Requestor, request kmsg.Request) (answer R, err error) {
	ctx, cancel := context.WithTimeout(ctx, attempt)
	defer cancel()
	response, err := of.Request(ctx, request)
	if err != nil {
		return answer, k.explain("", err)
	}
	return response.(R), nil
}

// metadata describes the named topics that exist, or all if none is named. It creates none.
func (k *kafka) metadata(ctx context.Context, names ...string) (topics []kmsg.MetadataResponseTopic, err error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := ask[*kmsg.MetadataResponse](ctx, k, k.client, request)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, topic := range response.Topics {
		switch {
		case topic.Topic == nil || topic.ErrorCode == kerr.UnknownTopicOrPartition.Code:
		case len(names) == 0:
			topics = append(topics, topic)
		case topic.ErrorCode != 0:
			return nil, k.explain(*topic.Topic, kerr.ErrorForCode(topic.ErrorCode))
		default:
			slices.SortFunc(topic.Partitions, func(a, b kmsg.MetadataResponseTopicPartition) int { return cmp.Compare(a.Partition, b.Partition) })
			topics, k.topics[*topic.Topic] = append(topics, topic), topic
		}
	}
	return topics, nil
}

func (k *kafka) names(ctx context.Context) (names []string, err error) {
	topics, err := k.metadata(ctx)
	for _, topic := range topics {
		names = append(names, *topic.Topic)
	}
	return names, err
}

func (k *kafka) list(ctx context.Context, names []string) (map[string][]partition, error) {
	topics, err := k.metadata(ctx, names...)
	if err != nil {
		return nil, err
	}
	listed, byLeader := map[string][]partition{}, map[int32][]*partition{}
	for _, topic := range topics {
		partitions := make([]partition, len(topic.Partitions))
		for i, p := range topic.Partitions {
			if p.Leader < 0 || int(p.Partition) != i {
				return nil, k.explain(*topic.Topic, kerr.LeaderNotAvailable)
			}
			partitions[i] = partition{topic: *topic.Topic, id: topic.TopicID, index: p.Partition}
			byLeader[p.Leader] = append(byLeader[p.Leader], &partitions[i])
		}
		listed[*topic.Topic] = partitions
	}
	for leader, partitions := range byLeader {
		for _, which := range []int64{earliest, latest} {
			if err := k.offsets(ctx, leader, partitions, which); err != nil {
				return nil, err
			}
		}
	}
	return listed, nil
}

// offsets fills in the starts or the ends of partitions, which are grouped by topic.
func (k *kafka) offsets(ctx context.Context, leader int32, partitions []*partition, which int64) error {
	type name struct {
		topic string
		index int32
	}
	request, unanswered := kmsg.NewPtrListOffsetsRequest(), map[name]*partition{}
	request.IsolationLevel = readCommitted
	for i, p := range partitions {
		if i == 0 || partitions[i-1].topic != p.topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.topic})
		}
		asked, topic := kmsg.NewListOffsetsRequestTopicPartition(), &request.Topics[len(request.Topics)-1]
		asked.Partition, asked.Timestamp = p.index, which
		topic.Partitions, unanswered[name{p.topic, p.index}] = append(topic.Partitions, asked), p
	}
	response, err := ask[*kmsg.ListOffsetsResponse](ctx, k, k.client.Broker(int(leader)), request)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			switch p := unanswered[name{topic.Topic, answer.Partition}]; {
			case answer.ErrorCode != 0:
				return k.explain(topic.Topic, kerr.ErrorForCode(answer.ErrorCode))
			case p != nil && which == earliest:
				p.start = answer.Offset
			case p != nil:
				p.end = answer.Offset
			}
			delete(unanswered, name{topic.Topic, answer.Partition})
		}
	}
	if len(unanswered) > 0 {
		return k.explain(partitions[0].topic, kerr.OffsetNotAvailable)
	}
	return nil
}

var decompressor = kgo.DefaultDecompressor()

func (k *kafka) fetch(ctx context.Context, p partition, from int64) (page, error) {
	k.mu.Lock()
	topic := k.topics[p.topic]
	k.mu.Unlock()
	if topic.TopicID != p.id || int(p.index) >= len(topic.Partitions) {
		return page{}, errGone
	}
	found, err := k.fetchFrom(ctx, topic.Partitions[p.index].Leader, p, from)
	if err != nil {
		// The next attempt may need another leader, if the topic is still there.
		if topics, err := k.metadata(ctx, p.topic); err == nil && len(topics) == 0 {
			return page{}, errGone
		}
	}
	return found, err
}

func (k *kafka) fetchFrom(ctx context.Context, leader int32, p partition, from int64) (page, error) {
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.Partition, asked.FetchOffset, asked.PartitionMaxBytes = p.index, from, fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = readCommitted
	request.Topics = []kmsg.FetchRequestTopic{{Topic: p.topic, TopicID: p.id, Partitions: []kmsg.FetchRequestTopicPartition{asked}}}
	response, err := ask[*kmsg.FetchResponse](ctx, k, k.client.Broker(int(leader)), request)
	if err != nil {
		return page{}, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return page{}, k.explain(p.topic, cmp.Or(kerr.ErrorForCode(response.ErrorCode), error(kerr.ThrottlingQuotaExceeded)))
	}
	answer := &response.Topics[0].Partitions[0]
	if answer.ErrorCode == kerr.OffsetOutOfRange.Code {
		return page{}, errGone
	} else if answer.ErrorCode != 0 {
		return page{}, k.explain(p.topic, kerr.ErrorForCode(answer.ErrorCode))
	}
	decoded, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
		Topic: p.topic, Partition: p.index, Offset: from, IsolationLevel: kgo.ReadCommitted(), KeepControlRecords: true,
	}, answer, decompressor, nil)
	switch {
	case decoded.Err != nil:
		return page{}, fmt.Errorf("topic %s, partition %d, is damaged near offset %d: %w", p.topic, p.index, next, decoded.Err)
	case next <= from:
		return page{}, k.explain(p.topic, kerr.OffsetNotAvailable)
	}
	return page{decoded.Records, next}, nil
}

func (k *kafka) policies(ctx context.Context, topics []string) (map[string]policy, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	for _, topic := range topics {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{
			ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic,
			ConfigNames: []string{"cleanup.policy", "retention.ms", "retention.bytes"},
		})
	}
	response, err := ask[*kmsg.DescribeConfigsResponse](ctx, k, k.client, request)
	if err != nil {
		return nil, err
	}
	policies := map[string]policy{}
	for _, topic := range response.Resources {
		settings := map[string]string{}
		for _, setting := range topic.Configs {
			if setting.Value != nil {
				settings[setting.Name] = *setting.Value
			}
		}
		p := policy{compacts: strings.Contains(settings["cleanup.policy"], "compact")}
		if strings.Contains(settings["cleanup.policy"], "delete") {
			const century = 100 * 365 * 24 * 3600 * 1000
			if ms, _ := strconv.ParseInt(settings["retention.ms"], 10, 64); ms >= 0 && ms < century {
				p.keeps = max(1, time.Duration(ms)*time.Millisecond)
			}
			p.bySize = !strings.HasPrefix(settings["retention.bytes"], "-")
		}
		if topic.ErrorCode == 0 {
			policies[topic.ResourceName] = p
		}
	}
	return policies, nil
}
