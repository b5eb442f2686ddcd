package kafka

import (
	"context"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// delivery is a sealed batch on its way to a topic.
type delivery struct {
	topic  *topic
	sealed []byte

	stored bool
	offset int64 // of its first record, once it is stored
}

// produce returns when all in-sync replicas have the batches. Those for one
// broker travel in one request. If an answer is lost the batch is sent again,
// which the broker recognises unless the producer is anonymous.
func (c *client) produce(ctx context.Context, transactionID *string, deliveries ...*delivery) error {
	var names []string
	for _, d := range deliveries {
		names = append(names, d.topic.name)
	}
	return c.retry(ctx, writeTo(names), func(ctx context.Context) error {
		for _, d := range deliveries {
			if err := d.topic.locate(ctx); err != nil {
				return err
			}
		}
		for _, first := range deliveries {
			if first.stored {
				continue
			}
			together := slices.DeleteFunc(slices.Clone(deliveries), func(d *delivery) bool {
				return d.stored || d.topic.leaderID != first.topic.leaderID
			})
			if err := deliver(ctx, transactionID, together); err != nil {
				for _, d := range together {
					d.topic.leader = nil
				}
				return err
			}
		}
		return nil
	})
}

func writeTo(topics []string) string { return "write to topic " + strings.Join(topics, " and ") }

// deliver sends one request to the topics' common leader.
func deliver(ctx context.Context, transactionID *string, deliveries []*delivery) error {
	request := kmsg.NewPtrProduceRequest()
	request.TransactionID, request.Acks, request.TimeoutMillis = transactionID, -1, brokerMillis
	for _, d := range deliveries {
		request.Topics = append(request.Topics, kmsg.ProduceRequestTopic{
			Topic: d.topic.name, Partitions: []kmsg.ProduceRequestTopicPartition{{Records: d.sealed}},
		})
	}
	response, err := request.RequestWith(ctx, deliveries[0].topic.leader)
	if err != nil {
		return err
	}
	for _, d := range deliveries {
		at := slices.IndexFunc(response.Topics, func(t kmsg.ProduceResponseTopic) bool { return t.Topic == d.topic.name })
		if at < 0 || len(response.Topics[at].Partitions) != 1 {
			return errNotYet
		}
		answer := response.Topics[at].Partitions[0]
		if err := kerr.ErrorForCode(answer.ErrorCode); err != nil {
			return err
		}
		d.stored, d.offset = true, answer.BaseOffset
	}
	return nil
}
