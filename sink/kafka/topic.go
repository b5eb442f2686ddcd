package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cellarledger/cellarledger/sink"
)

// topic is the way to the one partition of a topic. It is not safe for
// concurrent use, and holds on to the topic that it first found: one that is
// deleted and made again is not the same.
type topic struct {
	client *client
	name   string

	found      bool
	id         [16]byte // zero on brokers before 2.8
	partitions int
	leaderID   int32
	leader     *kgo.Broker // nil when it has to be looked up
}

// exists looks the topic up, unless it has been found before.
func (t *topic) exists(ctx context.Context) (bool, error) {
	if t.found {
		return true, nil
	}
	err := t.client.retry(ctx, "describe topic "+t.name, func(ctx context.Context) error {
		if err := t.locate(ctx); !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return err
		}
		return nil
	})
	return t.found && err == nil, err
}

func (t *topic) locate(ctx context.Context) error {
	if t.leader != nil {
		return nil
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &t.name}}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	if len(response.Topics) != 1 {
		return errNotYet
	}
	about := response.Topics[0]
	err = kerr.ErrorForCode(about.ErrorCode)
	if t.found && (errors.Is(err, kerr.UnknownTopicOrPartition) || err == nil && about.TopicID != t.id) {
		return permanent{fmt.Errorf("topic %s was deleted while in use: %s", t.name, restore)}
	} else if err != nil {
		return err
	}
	t.found, t.id, t.partitions = true, about.TopicID, len(about.Partitions)
	for _, partition := range about.Partitions {
		if partition.Partition == 0 && partition.Leader >= 0 {
			t.leaderID, t.leader = partition.Leader, t.client.Broker(int(partition.Leader))
			return nil
		}
	}
	return kerr.LeaderNotAvailable
}

// restore is the only fix for a log that has lost something.
const restore = "restore the ledger's topics from a backup, or start a new ledger under another topic"

// ask sends a request to the topic's leader, which it looks up anew after any failure.
func (t *topic) ask(ctx context.Context, verb string, request func(context.Context) error) error {
	return t.client.retry(ctx, verb+" topic "+t.name, func(ctx context.Context) error {
		err := t.locate(ctx)
		if err == nil {
			err = request(ctx)
		}
		if err != nil {
			t.leader = nil
		}
		return err
	})
}

// isolation says whether a read includes open and aborted transactions.
type isolation int8

const (
	uncommitted isolation = 0
	committed   isolation = 1
)

// start returns the first offset that the topic still has.
func (t *topic) start(ctx context.Context) (int64, error) { return t.offset(ctx, -2, uncommitted) }

// end returns the offset after the last record or marker. For committed reads it
// is where the open transaction begins, if there is one.
func (t *topic) end(ctx context.Context, level isolation) (int64, error) {
	return t.offset(ctx, -1, level)
}

func (t *topic) offset(ctx context.Context, which int64, level isolation) (offset int64, err error) {
	err = t.ask(ctx, "describe", func(ctx context.Context) error {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Timestamp = which
		request := kmsg.NewPtrListOffsetsRequest()
		request.IsolationLevel, request.TimeoutMillis = int8(level), brokerMillis
		request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: t.name, Partitions: []kmsg.ListOffsetsRequestTopicPartition{partition}}}
		response, err := request.RequestWith(ctx, t.leader)
		if err != nil {
			return err
		}
		if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
			return errNotYet
		}
		offset = response.Topics[0].Partitions[0].Offset
		return kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	})
	return offset, err
}

// errUnsettled marks an open transaction.
var errUnsettled = errors.New("a transaction is open")

// checkSettled makes sure that no commit hides behind an open transaction.
func (t *topic) checkSettled(ctx context.Context) error {
	written, err := t.end(ctx, uncommitted)
	if err != nil {
		return err
	}
	settled, err := t.end(ctx, committed)
	if err == nil && settled < written {
		return fmt.Errorf("%w: %w at offset %d of topic %s; if it stays so, find its producer or abort it with kafka-transactions.sh",
			sink.ErrUnavailable, errUnsettled, settled, t.name)
	}
	return err
}
