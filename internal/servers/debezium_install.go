package servers

import (
	"context"
	"path/filepath"
)

const (
	// DebeziumVersion is that of the connectors which [StartDebezium] runs.
	DebeziumVersion = "3.7.1.Final"
	debeziumEntry   = "debezium-" + DebeziumVersion
)

// debeziumJars are Kafka Connect and the connectors, which share one class path.
var debeziumJars = []string{
	"org.apache.kafka:connect-runtime:" + kafkaVersion,
	"org.apache.kafka:connect-json:" + kafkaVersion,
	"io.debezium:debezium-connector-postgres:" + DebeziumVersion,
	"io.debezium:debezium-connector-mysql:" + DebeziumVersion,
	logBinding,
}

// InstallDebezium makes sure that Debezium can start without a download.
func InstallDebezium(ctx context.Context) error {
	_, _, err := provideDebezium(ctx)
	return err
}

func provideDebezium(ctx context.Context) (java, classPath string, err error) {
	if java, err = provideJava(ctx); err != nil {
		return "", "", err
	}
	dir, err := cache(ctx, debeziumEntry, func(dir string) error { return fetchJars(ctx, dir, debeziumJars) })
	return java, filepath.Join(dir, "libs", "*"), err
}
