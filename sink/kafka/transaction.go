package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cellarledger/cellarledger/sink"
)

// transactionTimeout is long, for the sake of snapshots. It delays nobody: the
// next writer aborts a dead one's transaction at once.
const transactionTimeout = 10 * time.Minute

// transactor runs one transaction after another under a single epoch. It has no
// way to take another, so once it is fenced it stays fenced.
type transactor struct {
	client   *client
	id       string
	producer producer
	streams  []*stream
	// began is when the coordinator learned of the open transaction, or zero.
	began time.Time
	// unsure is set for good by a failed request, which may yet reach the broker.
	unsure bool
}

// stream is a transactor's way into one topic.
type stream struct {
	*topic
	batch    batch
	sequence int32
	// joined says that the open transaction includes the topic. Its records
	// there run from first to just before next.
	joined      bool
	first, next int64
}

// fence shuts out all earlier writers. The coordinator answers only when their
// last transaction is finished: committed if it had been told so, else aborted.
func fence(ctx context.Context, c *client, streams ...*stream) (*transactor, error) {
	t := &transactor{client: c, id: c.log.config.Topic + writerSuffix, streams: streams}
	return t, c.retry(ctx, "write with transactional id "+t.id, func(ctx context.Context) error {
		request := kmsg.NewPtrInitProducerIDRequest()
		request.TransactionalID, request.TransactionTimeoutMillis = &t.id, int32(c.log.timeout.Milliseconds())
		response, err := request.RequestWith(ctx, c)
		if err != nil {
			return err
		}
		t.producer = producer{id: response.ProducerID, epoch: response.ProducerEpoch}
		return kerr.ErrorForCode(response.ErrorCode)
	})
}

// add puts a record into the open transaction. It is sent when its batch is full.
func (t *transactor) add(ctx context.Context, s *stream, r record) error {
	if !s.batch.fits(r) {
		if err := t.send(ctx, s); err != nil {
			return err
		}
	}
	s.batch.add(r)
	return nil
}

// send stores what the streams have gathered, still uncommitted.
func (t *transactor) send(ctx context.Context, streams ...*stream) error {
	if err := t.join(ctx, streams); err != nil {
		return t.failed(err)
	}
	deliveries, counts := make([]*delivery, len(streams)), make([]int32, len(streams))
	for i, s := range streams {
		counts[i] = s.batch.count
		deliveries[i] = &delivery{topic: s.topic, sealed: s.batch.seal(t.producer, s.sequence)}
	}
	if err := t.client.produce(ctx, &t.id, deliveries...); err != nil {
		return t.failed(err)
	}
	for i, s := range streams {
		if s.first < 0 {
			s.first = deliveries[i].offset
		}
		s.next = deliveries[i].offset + int64(counts[i])
		s.sequence = (s.sequence + counts[i]) & math.MaxInt32
	}
	return nil
}

// join tells the coordinator of topics that are new to the transaction. A topic
// joins only when it gets records, so an idle writer leaves no markers among the events.
func (t *transactor) join(ctx context.Context, streams []*stream) error {
	var names []string
	for _, s := range streams {
		if !s.joined {
			s.joined, s.first = true, -1
			names = append(names, s.name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	asked := time.Now().Round(0) // The wall clock also runs while the machine sleeps.
	err := t.client.retry(ctx, writeTo(names), func(ctx context.Context) error {
		request := kmsg.NewPtrAddPartitionsToTxnRequest()
		request.TransactionalID, request.ProducerID, request.ProducerEpoch = t.id, t.producer.id, t.producer.epoch
		for _, name := range names {
			request.Topics = append(request.Topics, kmsg.AddPartitionsToTxnRequestTopic{Topic: name, Partitions: []int32{0}})
		}
		response, err := request.RequestWith(ctx, t.client)
		if err != nil {
			return err
		}
		for _, topic := range response.Topics {
			for _, partition := range topic.Partitions {
				// Where one topic is at fault, the others are "not attempted".
				if code := partition.ErrorCode; code != 0 && code != kerr.OperationNotAttempted.Code {
					return kerr.ErrorForCode(code)
				}
			}
		}
		return nil
	})
	if t.began.IsZero() {
		t.began = asked
	}
	return err
}

// commit returns when read_committed consumers can see the transaction.
func (t *transactor) commit(ctx context.Context) error {
	var gathered []*stream
	for _, s := range t.streams {
		if s.batch.count > 0 {
			gathered = append(gathered, s)
		}
	}
	if err := t.send(ctx, gathered...); err != nil {
		return err
	}
	return t.finish(ctx, true)
}

// abort discards the open transaction. After a failed request it leaves that to
// the next writer: on brokers before 3.6, a batch that arrives after the abort
// starts a transaction that nobody will end.
func (t *transactor) abort(ctx context.Context) error {
	for _, s := range t.streams {
		s.batch.clear()
	}
	if t.began.IsZero() || t.unsure {
		return nil
	}
	return t.finish(ctx, false)
}

func (t *transactor) finish(ctx context.Context, commit bool) error {
	err := t.client.retry(ctx, "end a transaction of "+t.id, func(ctx context.Context) error {
		request := kmsg.NewPtrEndTxnRequest()
		request.TransactionalID, request.ProducerID, request.ProducerEpoch = t.id, t.producer.id, t.producer.epoch
		request.Commit = commit
		response, err := request.RequestWith(ctx, t.client)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(response.ErrorCode)
	})
	for _, s := range t.streams {
		if err == nil && s.joined {
			s.joined, err = false, s.awaitMarker(ctx)
		}
	}
	if err != nil {
		return t.failed(err)
	}
	t.began = time.Time{}
	return nil
}

// awaitMarker waits as a consumer would. The coordinator answers once it has
// decided, and only afterwards writes the markers that let consumers go on.
func (s *stream) awaitMarker(ctx context.Context) error {
	return s.ask(ctx, "read", func(ctx context.Context) error {
		answer, err := s.fetch(ctx, query{from: s.first, level: committed, bytes: 1, wait: longPoll})
		if err == nil && answer.LastStableOffset < s.next {
			return errNotYet
		}
		return err
	})
}

func (t *transactor) failed(err error) error {
	t.unsure = true
	log := t.client.log
	// The coordinator ends an overdue transaction by fencing its writer, just as
	// a successor would. Only the claim can tell which it was.
	if errors.Is(err, sink.ErrFenced) && !t.began.IsZero() && time.Since(t.began) >= log.timeout {
		return fmt.Errorf("%w: %s aborted a commit that was open for more than %v", sink.ErrUnavailable, log.cluster(), log.timeout)
	}
	return err
}
