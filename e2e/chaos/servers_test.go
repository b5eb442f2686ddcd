//go:build linux

package chaos

import (
	"context"
	"math"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

func (r *rig) killDatabase() {
	r.server.Kill()
	r.linger(time.Second)
	must(r.t, r.server.Start(r.t.Context()))
}

func (r *rig) restartBroker(end func(*servers.Kafka)) {
	end(r.brokers[0])
	must(r.t, r.brokers[0].Start(r.t.Context()))
}

// loseBroker kills the leader of the events, or any broker. The other two must carry the ledger.
func (r *rig) loseBroker() {
	client := r.kafkaClient()
	defer client.Close()
	lost := r.random.IntN(3)
	leader := r.random.IntN(2) == 0
	r.until("every replica is in step", func() bool {
		metadata, err := kadm.NewClient(client).Metadata(r.t.Context())
		inStep := err == nil && len(metadata.Brokers) == 3
		metadata.Topics.EachPartition(func(p kadm.PartitionDetail) {
			inStep = inStep && len(p.ISR) == 3
			if leader && p.Topic == topic {
				lost = int(p.Leader) - 1
			}
		})
		return inStep
	})
	r.brokers[lost].Kill()
	r.awaitRecovery()
	must(r.t, r.brokers[lost].Start(r.t.Context()))
}

// useUpEpochs has bridges take the last of a producer id's epochs and the first of the
// next id's, while a bridge from before all that is paused.
func (r *rig) useUpEpochs() {
	client := r.kafkaClient()
	defer client.Close()
	paused := r.bridge
	r.signal(paused, syscall.SIGSTOP)

	// Each writer takes one epoch. These requests stand for some 32,000 earlier ones.
	next := func() (answer *kmsg.InitProducerIDResponse) {
		must(r.t, r.persist(func() (err error) {
			answer, err = takeEpoch(r.t.Context(), client)
			return err
		}))
		return answer
	}
	last := next()
	for last.ProducerEpoch < math.MaxInt16-5 {
		last = next()
	}
	r.bridge = r.start(r.site, "run")
	for range 8 {
		r.awaitRecovery()
		r.killBridge()
	}
	r.awaitRecovery()
	described, err := kadm.NewClient(client).DescribeTransactions(r.t.Context(), topic+".writer")
	must(r.t, err)
	if now := described[topic+".writer"]; now.Err != nil || now.ProducerID == last.ProducerID {
		r.t.Fatalf("the writer has no new producer id: %+v", now)
	}
	r.signal(paused, syscall.SIGCONT)
	r.awaitSurvivor(paused, r.bridge)
}

func takeEpoch(ctx context.Context, client *kgo.Client) (*kmsg.InitProducerIDResponse, error) {
	request := kmsg.NewPtrInitProducerIDRequest()
	request.TransactionalID, request.TransactionTimeoutMillis = new(topic+".writer"), 60_000
	answer, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	return answer, kerr.ErrorForCode(answer.ErrorCode)
}

func (r *rig) kafkaClient() *kgo.Client {
	client, err := kgo.NewClient(kgo.SeedBrokers(r.brokerAddrs()...), kgo.MetadataMinAge(100*time.Millisecond))
	must(r.t, err)
	return client
}
