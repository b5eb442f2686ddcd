package kafka

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Config says where a ledger is, and how to get there.
type Config struct {
	// Brokers are the host:port of some of the cluster's brokers.
	Brokers []string
	// Topic holds the events. The names of the other topics begin with it.
	Topic string
	// TLS is nil for plain connections.
	TLS      *tls.Config
	SASL     SASL
	Registry Registry
	// ReplicationFactor is that of topics which the log creates. With 0 it is
	// three, or the number of brokers if there are fewer.
	ReplicationFactor int
}

// SASL is how to log in to the brokers. The zero value does not log in.
type SASL struct {
	// Mechanism is "plain", "scram-sha-256" or "scram-sha-512".
	Mechanism          string
	Username, Password string
}

// Registry is a schema registry with Confluent's API. The zero value is none.
// Only the writer talks to it.
type Registry struct {
	URL                string
	Username, Password string
	// TLS is nil for the system's defaults.
	TLS *tls.Config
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

// mechanisms returns the one way to log in, or none.
func (s SASL) mechanisms() ([]sasl.Mechanism, error) {
	var mechanism sasl.Mechanism
	switch {
	case s == SASL{}:
		return nil, nil
	case s.Username == "" || s.Password == "":
		return nil, errors.New("logging in to Kafka needs both a SASL username and a password")
	case s.Mechanism == "plain":
		mechanism = plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism()
	case s.Mechanism == "scram-sha-256":
		mechanism = scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism()
	case s.Mechanism == "scram-sha-512":
		mechanism = scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism()
	default:
		return nil, fmt.Errorf("%q is not a SASL mechanism: use plain, scram-sha-256 or scram-sha-512", s.Mechanism)
	}
	return []sasl.Mechanism{mechanism}, nil
}
