package debezium_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/debezium"
	"github.com/cellarledger/cellarledger/capture/internal/conformance"
	"github.com/cellarledger/cellarledger/internal/base/broker"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

func TestASecureBrokerThatRestarts(t *testing.T) {
	servertest.OnlyInMatrix(t)
	server, db := servertest.PrivateKafka(t, servers.KafkaOptions{Secure: true}), servertest.Postgres(t)
	authority, err := os.ReadFile(server.Security.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	trusting := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	trusting.RootCAs.AppendCertsFromPEM(authority)
	login := broker.SASL{Mechanism: "scram-sha-512", Username: server.Security.User, Password: server.Security.Password}
	open := func(config debezium.Config) (capture.Source, error) {
		return debezium.Open(capture.Options{URL: "debezium://" + server.Security.SASLTLSAddr + "/" + db.Name}, config)
	}
	c := conformance.NewCellar(t, db, func(capture.Options) (capture.Source, error) {
		return open(debezium.Config{TLS: trusting, SASL: login})
	})
	servertest.PrivateDebezium(t, servers.DebeziumOptions{Broker: server.Addr, Connectors: []servers.Connector{connectorFor(db, nil)}})

	for want, config := range map[string]debezium.Config{
		"cannot be trusted": {TLS: &tls.Config{MinVersion: tls.VersionTLS12}, SASL: login},
		"refused user":      {TLS: trusting, SASL: broker.SASL{Mechanism: "plain", Username: login.Username, Password: "wrong"}},
		"source.tls":        {},
	} {
		source, err := open(config)
		c.Must(err)
		_, err = source.Tables(c.Ctx)
		wantError(c, err, false, want)
		c.Must(source.Close())
	}

	for { // The snapshot's records may still be on their way.
		if _, err := c.Source.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil }); err == nil || c.Ctx.Err() != nil {
			break
		}
	}
	stream := c.Stream(c.Start())
	server.Stop()
	c.Exec("UPDATE tanks SET litres = 4990 WHERE id = 1")
	started := make(chan error)
	go func() { started <- server.Start(c.Ctx) }()
	defer func() { c.Must(<-started) }()
	c.Equal("after the restart", c.Spell(c.NextChanges(stream)), []string{"update tanks 1 4990"})
}
