package debezium

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/cellarledger/cellarledger/capture"
)

// Config is what a source needs beyond its URL. The zero value reads JSON from
// brokers that ask for no login.
type Config struct {
	// TLS is nil for plain connections.
	TLS      *tls.Config
	SASL     SASL
	Registry Registry
	// Expect lists the columns that the caller reads as a [capture.Number] or a
	// [capture.Clock]. In these, a decimal that is sent as text is a number, and one
	// in base64 or a time as an integer is refused if it comes without a schema.
	Expect []capture.Table
}

// SASL is how to log in to the brokers. The zero value does not log in.
type SASL struct {
	// Mechanism is "plain", "scram-sha-256" or "scram-sha-512".
	Mechanism          string
	Username, Password string
}

// Registry is a schema registry with Confluent's API. The zero value is none.
type Registry struct {
	URL                string
	Username, Password string
	// TLS is nil for the system's defaults.
	TLS *tls.Config
}

var urlSyntax = regexp.MustCompile(`^debezium://([^/?#\s]+)/([A-Za-z0-9._-]{1,200})$`)

// parseURL never quotes the URL, which may have a password in it by mistake.
func parseURL(url string) (brokers []string, prefix string, err error) {
	parts := urlSyntax.FindStringSubmatch(url)
	switch {
	case strings.Contains(url, "@"):
		return nil, "", errors.New("it takes no user or password: give them under source.sasl")
	case parts == nil:
		return nil, "", errors.New("it is not a valid URL: write debezium://host:port/prefix, with commas between brokers, and the connector's topic.prefix")
	}
	brokers = strings.Split(parts[1], ",")
	for _, broker := range brokers {
		host, port, _ := net.SplitHostPort(broker)
		if number, err := strconv.ParseUint(port, 10, 16); host == "" || err != nil || number == 0 {
			return nil, "", errors.New("each broker needs a host and a port, as in debezium://localhost:9092/winery")
		}
	}
	return brokers, parts[2], nil
}

// mechanisms returns the one way to log in, or none.
func (s SASL) mechanisms() ([]sasl.Mechanism, error) {
	login := scram.Auth{User: s.Username, Pass: s.Password}
	switch {
	case s == SASL{}:
		return nil, nil
	case s.Username == "" || s.Password == "":
		return nil, errors.New("logging in to Kafka needs both a SASL username and a password")
	case s.Mechanism == "plain":
		return []sasl.Mechanism{plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism()}, nil
	case s.Mechanism == "scram-sha-256":
		return []sasl.Mechanism{login.AsSha256Mechanism()}, nil
	case s.Mechanism == "scram-sha-512":
		return []sasl.Mechanism{login.AsSha512Mechanism()}, nil
	}
	return nil, fmt.Errorf("%q is not a SASL mechanism: use plain, scram-sha-256 or scram-sha-512", s.Mechanism)
}

// expected returns the types that the caller reads a table's columns as.
func (c Config) expected(table string) map[string]capture.Type {
	types := map[string]capture.Type{}
	for _, t := range c.Expect {
		if t.Name == table {
			for _, column := range t.Columns {
				types[column.Name] = column.Type
			}
		}
	}
	return types
}
