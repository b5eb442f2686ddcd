package servertest_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestKafkaIsShared(t *testing.T) {
	servertest.OnlyInMatrix(t)
	first, second := servertest.Kafka(t), servertest.Kafka(t)
	if first.Addr != second.Addr {
		t.Errorf("got brokers at %s and %s, want one", first.Addr, second.Addr)
	}
	must(t, connect(t, first.Addr).Ping(t.Context()))
}

func TestPrivateKafka(t *testing.T) {
	servertest.OnlyInMatrix(t)
	broker := servertest.PrivateKafka(t, servers.KafkaOptions{
		Secure:     true,
		Properties: map[string]string{"ssl.client.auth": "required"},
	})
	t.Run("checks credentials", func(t *testing.T) { checkCredentials(t, broker.Security) })
	t.Run("keeps a commit over a crash", func(t *testing.T) { checkRestart(t, broker, "crash", broker.Kill) })
	t.Run("keeps a commit over a stop", func(t *testing.T) { checkRestart(t, broker, "stop", broker.Stop) })
}

func checkCredentials(t *testing.T, s *servers.KafkaSecurity) {
	ca, err := os.ReadFile(s.CAFile)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	certificate, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
	must(t, err)
	anonymousTLS := kgo.DialTLSConfig(&tls.Config{RootCAs: roots})
	mutualTLS := kgo.DialTLSConfig(&tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}})
	user := scram.Auth{User: s.User, Pass: s.Password}

	for _, c := range []struct {
		name     string
		addr     string
		options  []kgo.Opt
		admitted bool
	}{
		{"client certificate", s.TLSAddr, []kgo.Opt{mutualTLS}, true},
		{"no client certificate", s.TLSAddr, []kgo.Opt{anonymousTLS}, false},
		{"PLAIN", s.SASLAddr, []kgo.Opt{kgo.SASL(plain.Auth{User: s.User, Pass: s.Password}.AsMechanism())}, true},
		{"wrong password", s.SASLAddr, []kgo.Opt{kgo.SASL(plain.Auth{User: s.User, Pass: "corked"}.AsMechanism())}, false},
		{"SCRAM-SHA-256", s.SASLAddr, []kgo.Opt{kgo.SASL(user.AsSha256Mechanism())}, true},
		{"SCRAM-SHA-512 over TLS", s.SASLTLSAddr, []kgo.Opt{anonymousTLS, kgo.SASL(user.AsSha512Mechanism())}, true},
	} {
		if err := connect(t, c.addr, c.options...).Ping(t.Context()); (err == nil) != c.admitted {
			t.Errorf("%s: Ping() = %v, want admitted = %t", c.name, err, c.admitted)
		}
	}
}

func checkRestart(t *testing.T, broker *servers.Kafka, topic string, end func()) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	producer := connect(t, broker.Addr, kgo.TransactionalID("writer"))
	_, err := kadm.NewClient(producer).CreateTopic(ctx, 1, 1, nil, topic)
	must(t, err)
	must(t, producer.BeginTransaction())
	must(t, producer.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: []byte("racked")}).FirstErr())
	servertest.EndTransaction(t, producer, topic, kgo.TryCommit)

	end()
	must(t, broker.Start(ctx))

	consumer := connect(t, broker.Addr, kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	fetches := consumer.PollFetches(ctx)
	must(t, fetches.Err())
	if records := fetches.Records(); len(records) != 1 || string(records[0].Value) != "racked" {
		t.Errorf("after the restart the topic holds %v, want the committed record", records)
	}
}

func connect(t *testing.T, addr string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(addr))...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}
