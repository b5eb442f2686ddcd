package kafka

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/cellarledger/cellarledger/internal/base/broker"
)

// Config says where a ledger is, and how to get there.
type Config struct {
	// Brokers are the host:port of some of the cluster's brokers.
	Brokers []string
	// Topic holds the events. The names of the other topics begin with it.
	Topic string
	// TLS is nil for plain connections.
	TLS      *tls.Config
	SASL     broker.SASL
	Registry broker.Registry
	// ReplicationFactor is that of topics which the log creates. With 0 it is
	// three, or the number of brokers if there are fewer.
	ReplicationFactor int
}

// What the log adds to the ledger topic's name.
const (
	stateSuffix  = ".state"
	inboxSuffix  = ".inbox"
	writerSuffix = ".writer" // the transactional id
)

// topicName leaves room for the suffixes within Kafka's 249 characters.
var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,240}$`)

func (c Config) check() error {
	switch {
	case len(c.Brokers) == 0:
		return errors.New("no Kafka broker is named: give at least one host:port")
	case !topicName.MatchString(c.Topic) || c.Topic == "." || c.Topic == "..":
		return fmt.Errorf("%q cannot name the ledger's topic: use up to 240 letters, digits, dots, dashes and underscores", c.Topic)
	case c.ReplicationFactor < 0 || c.ReplicationFactor > math.MaxInt16:
		return fmt.Errorf("%d is not a replication factor: give the number of copies to keep, or leave it out", c.ReplicationFactor)
	}
	return nil
}
