package config

import (
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/embedded"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

// kafkaSettings has no brokers for the embedded log, nor for a source, whose URL has them.
type kafkaSettings struct {
	kafka.Config
	brokerTLS, registryTLS tlsSettings
}

// load reads the files that the settings name.
func (l *kafkaSettings) load() (settings kafka.Config, err error) {
	settings = l.Config
	if settings.TLS, err = l.brokerTLS.load(); err == nil {
		settings.Registry.TLS, err = l.registryTLS.load()
	}
	return settings, err
}

// OpenLog returns the log, without connecting to it or creating it.
func (c *Config) OpenLog() (sink.Log, error) {
	if c.Simulated.Log != nil {
		return c.Simulated.Log, nil
	}
	if len(c.ledger.Brokers) == 0 {
		return embedded.Open(c.LogName())
	}
	settings, err := c.ledger.load()
	if err != nil {
		return nil, err
	}
	log, err := kafka.Open(settings)
	if err != nil {
		return nil, c.errorAt("ledger", err.Error())
	}
	return log, nil
}

// LogName names the log in a message: by its file, or by its brokers and topic.
func (c *Config) LogName() string {
	if len(c.ledger.Brokers) == 0 {
		return filepath.Join(c.DataDir, "ledger.db")
	}
	return "kafka://" + strings.Join(c.ledger.Brokers, ",") + "/" + c.ledger.Topic
}

// kafkaKeys say how to get into a cluster: the ledger's, or that of Debezium's topics.
func (c *Config) kafkaKeys(l *kafkaSettings) keys {
	return keys{
		"tls": c.tlsReader(&l.brokerTLS),
		"sasl": requiring(object(keys{
			"mechanism": parsed(&l.SASL.Mechanism, parseMechanism),
			"username":  text(&l.SASL.Username),
			"password":  text(&l.SASL.Password),
		}), "mechanism", "username", "password"),
		"schema_registry": c.registryReader(l),
	}
}

func (c *Config) ledgerReader() reader {
	l := &c.ledger
	read := object(c.kafkaKeys(l), keys{
		"url":                l.readURL,
		"replication_factor": parsed(&l.ReplicationFactor, parseReplicas),
	})
	return func(n *node) error {
		err := read(n)
		if err == nil && len(n.children) > 0 && len(l.Brokers) == 0 {
			return n.errorf("url is missing: add kafka://host:port/topic, or remove `ledger` to use the embedded log")
		}
		return err
	}
}

var kafkaSyntax = regexp.MustCompile(`^kafka://([^/?#\s]+)/([A-Za-z0-9._-]+)$`)

func (l *kafkaSettings) readURL(n *node) error {
	text, err := n.value()
	if err != nil {
		return err
	}
	if strings.Contains(text, "@") {
		return n.errorf("it takes no user or password: give them under ledger.sasl")
	}
	parts := kafkaSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return n.errorf("it is not a valid URL: write kafka://host:port/topic, with commas between brokers, and only letters, digits and . _ - in the topic")
	}
	l.Brokers, l.Topic = strings.Split(parts[1], ","), parts[2]
	for _, broker := range l.Brokers {
		host, port, _ := net.SplitHostPort(broker)
		if number, err := strconv.ParseUint(port, 10, 16); host == "" || err != nil || number == 0 {
			return n.errorf("each broker needs a host and a port, as in kafka://localhost:9092/cellar.ledger")
		}
	}
	return nil
}

func (c *Config) registryReader(l *kafkaSettings) reader {
	registry := &l.Registry
	readURL := func(n *node) error {
		if err := text(&registry.URL)(n); err != nil {
			return err
		}
		address, err := url.Parse(registry.URL)
		switch {
		case strings.Contains(registry.URL, "@"):
			return n.errorf("the URL takes no user or password: write {url: …, username: …, password: …}")
		case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
			return n.errorf("it is not a valid URL: write http://host:port or https://host:port")
		}
		return nil
	}
	readKeys := requiring(object(keys{
		"url":      readURL,
		"username": text(&registry.Username),
		"password": text(&registry.Password),
		"tls":      c.tlsReader(&l.registryTLS),
	}), "url")
	return func(n *node) error {
		if n.shape == scalar {
			return readURL(n)
		}
		err := readKeys(n)
		if err == nil && l.registryTLS.on && !strings.HasPrefix(strings.ToLower(registry.URL), "https:") {
			return n.errorf("tls is set, but the URL is a plain one: begin it with https://")
		}
		return err
	}
}

func parseMechanism(name string) (string, error) {
	name = strings.ToLower(name)
	switch name {
	case "plain", "scram-sha-256", "scram-sha-512":
		return name, nil
	}
	return "", errors.New("is not a mechanism: give plain, scram-sha-256 or scram-sha-512")
}

func parseReplicas(text string) (int, error) {
	count, err := strconv.ParseInt(text, 10, 16)
	if err != nil || count < 1 {
		return 0, errors.New("is not a number of replicas: give a whole number from 1, such as 3")
	}
	return int(count), nil
}
