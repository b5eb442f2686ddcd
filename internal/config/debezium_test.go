package config_test

import (
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

func TestDebeziumTakesTheKeysOfKafka(t *testing.T) {
	const login = "tls: true, sasl: {mechanism: plain, username: u, password: hunter2}, schema_registry: 'https://registry.example'"
	c := parse(t, "site: a\nsource: {url: 'debezium://one.example:9092,two.example:9092/winery', "+login+"}")
	source, err := sources.Open(c, capture.Options{})
	if err != nil {
		t.Fatal(err)
	}
	source.Close()
	if got := c.SourceName(); got != "debezium://one.example:9092,two.example:9092/winery" {
		t.Errorf("SourceName is %s", got)
	}

	for _, c := range []struct{ url, keys, want string }{
		{"debezium://u:hunter2@one.example:9092/winery", "", "source.sasl"},
		{"debezium://one.example/winery", "", "a host and a port"},
		{"debezium:winery", "", "topic.prefix"},
		{"debezium://one.example:9092/winery", "poll: 5s", "not polled"},
		{"debezium://one.example:9092/winery", "tls: {ca_file: none.pem}", "source.tls.ca_file"},
		{"postgres://db.example/winery", "tls: true", "are for a URL that begins with debezium://"},
	} {
		t.Setenv("TEST_SOURCE", c.url)
		_, err := sources.Open(parse(t, "site: a\nsource: {url: '${TEST_SOURCE}', "+c.keys+"}"), capture.Options{})
		wantMistake(t, err, c.want)
	}
}
