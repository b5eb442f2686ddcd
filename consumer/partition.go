package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

const (
	// fetchBytes bounds a page. A broker exceeds it rather than send no batch.
	fetchBytes = 1 << 20
	// longPoll is how long a broker may hold a fetch for which it has nothing.
	longPoll = 5 * time.Second
	// patience is how long a broker may be silent before it counts as away.
	patience = longPoll + 25*time.Second
)

// partition fetches from the one partition of a ledger topic.
type partition struct {
	topic     string
	brokers   net.Addr
	transport *kafka.Transport
	logger    *slog.Logger
	connected bool
}

func newPartition(t Topic) (*partition, error) {
	if len(t.Brokers) == 0 || t.Name == "" {
		return nil, errors.New("a Topic needs Brokers and a Name")
	}
	return &partition{
		topic:     t.Name,
		brokers:   kafka.TCP(t.Brokers...),
		transport: &kafka.Transport{ClientID: "cellar-consumer", TLS: t.TLS, SASL: t.SASL, MetadataTopics: []string{t.Name}},
		logger:    cmp.Or(t.Logger, slog.Default()),
	}, nil
}

// connect looks the topic up. A fetch would do that by itself, but would report
// every failure, even a wrong password, as a missing topic.
func (p *partition) connect(ctx context.Context) error {
	response, err := p.transport.RoundTrip(ctx, p.brokers, &metadata.Request{TopicNames: []string{p.topic}})
	if err != nil {
		return err
	}
	topic := response.(*metadata.Response).Topics[0]
	if topic.ErrorCode != 0 {
		return kafka.Error(topic.ErrorCode)
	}
	if len(topic.Partitions) != 1 {
		return fmt.Errorf("it has %d partitions, and a ledger has one; check the topic's name", len(topic.Partitions))
	}
	p.connected = true
	return nil
}

// disconnect also makes the transport forget which broker leads the partition.
func (p *partition) disconnect() {
	p.transport.CloseIdleConnections()
	p.connected = false
}

// fetch returns the page at an offset. If there is none yet, it waits up to wait.
// It cannot use Client.Fetch, which drops the list of aborted transactions.
func (p *partition) fetch(ctx context.Context, offset int64, wait time.Duration) (page, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !p.connected {
		if err := p.connect(ctx); err != nil {
			return page{}, err
		}
	}
	request := &fetch.Request{
		ReplicaID: -1, SessionEpoch: -1, // a consumer, without a fetch session
		IsolationLevel: int8(kafka.ReadCommitted),
		MinBytes:       1, MaxBytes: fetchBytes, MaxWaitTime: int32(wait.Milliseconds()),
		Topics: []fetch.RequestTopic{{Topic: p.topic, Partitions: []fetch.RequestPartition{{
			FetchOffset: offset, PartitionMaxBytes: fetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1,
		}}}},
	}
	for {
		message, err := p.transport.RoundTrip(ctx, p.brokers, request)
		if err != nil {
			return page{}, err
		}
		response := message.(*fetch.Response)
		if response.ErrorCode != 0 {
			return page{}, kafka.Error(response.ErrorCode)
		}
		if len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
			continue // Over a quota. The broker holds the next request until that has passed.
		}
		answer := &response.Topics[0].Partitions[0]
		if answer.ErrorCode != 0 {
			return page{}, fmt.Errorf("offset %d: %w", offset, kafka.Error(answer.ErrorCode))
		}
		return committed(answer, offset)
	}
}

// await is a fetch that outlasts restarts and changes of leader.
func (p *partition) await(ctx context.Context, offset int64) (page, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 3*time.Second
	away := false
	return backoff.Retry(ctx, func() (page, error) {
		fetched, err := p.fetch(ctx, offset, longPoll)
		switch {
		case err == nil:
			if away {
				p.logger.InfoContext(ctx, "the ledger topic is back", "topic", p.topic)
			}
			return fetched, nil
		case ctx.Err() != nil || !mayPass(err):
			return page{}, backoff.Permanent(err)
		case !away:
			away = true
			p.logger.WarnContext(ctx, "waiting for the ledger topic", "topic", p.topic, "offset", offset, "cause", err)
		}
		p.disconnect()
		return page{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
}
