package kafka

import (
	"context"
	"crypto/tls"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/sink"
)

// Log is a [sink.Log] on Kafka, or on a broker that speaks its protocol.
type Log struct {
	config   Config
	registry *registry     // nil without one
	timeout  time.Duration // of a transaction
	// shared serves the calls that never wait for records. A broker answers a
	// connection's requests in order, so the others take a client of their own.
	shared *client
	// reached is set once a broker has answered, which shows the settings to be right.
	reached atomic.Bool
}

var _ sink.Log = (*Log)(nil)

// Open checks the configuration, and does not connect yet.
func Open(config Config) (*Log, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	l := &Log{config: config, timeout: transactionTimeout}
	var err error
	if l.registry, err = newRegistry(config.Registry); err != nil {
		return nil, err
	}
	if l.shared, err = l.newClient(); err != nil {
		return nil, err
	}
	return l, nil
}

// Close drops the connections. Close the writer first, and end Read and Await
// through their contexts.
func (l *Log) Close() error {
	l.shared.Close()
	return nil
}

// client is a set of connections to the log's brokers.
type client struct {
	*kgo.Client
	log *Log
}

func (l *Log) newClient() (*client, error) {
	return l.newClientWith(l.config.TLS, l.config.SASL)
}

func (l *Log) newClientWith(secure *tls.Config, login broker.SASL, more ...kgo.Opt) (*client, error) {
	// These are the last versions before KIP-890's second part, in which every
	// commit raises the epoch, and the broker sleeps 20 ms when a transaction
	// comes hard on the heels of another. With them an epoch is one writer's for
	// life. What that part guards against, a late batch that slips into the next
	// transaction, cannot happen to a writer that ends one only when all its
	// batches are acknowledged.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.Produce.Int16(), 11)
	versions.SetMaxKeyVersion(kmsg.EndTxn.Int16(), 4)

	more = append(more, kgo.MaxVersions(versions), kgo.DialTimeout(patience/3), kgo.RequestTimeoutOverhead(patience/2))
	c, err := broker.NewClient(l.config.Brokers, secure, login, more...)
	if err != nil {
		return nil, err
	}
	return &client{Client: c, log: l}, nil
}

func (c *client) ledgerTopic() *topic { return &topic{client: c, name: c.log.config.Topic} }

func (c *client) stateTopic() *topic {
	return &topic{client: c, name: c.log.config.Topic + stateSuffix}
}

func (c *client) inboxTopic() *topic {
	return &topic{client: c, name: c.log.config.Topic + inboxSuffix}
}

// brokers counts the cluster's brokers.
func (c *client) brokers(ctx context.Context) (int, error) {
	request := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}} // Empty is no topics, and nil is all.
	response, err := request.RequestWith(ctx, c)
	if err != nil {
		return 0, err
	}
	return len(response.Brokers), nil
}

// cluster names the brokers in a message.
func (l *Log) cluster() string { return "Kafka at " + strings.Join(l.config.Brokers, ",") }
