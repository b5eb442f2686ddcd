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

// Confluent's Avro converter is not on Maven Central. Apicurio's is, and can write the same framing.
const apicurioVersion = "2.6.13.Final"

// InstallDebezium makes sure that Debezium can start without a download.
func InstallDebezium(ctx context.Context) error {
	_, _, err := provideDebezium(ctx, true)
	return err
}

func provideDebezium(ctx context.Context, avro bool) (java, classPath string, err error) {
	if java, err = provideJava(ctx); err != nil {
		return "", "", err
	}
	dir, err := cache(ctx, debeziumEntry, func(dir string) error { return fetchJars(ctx, dir, debeziumJars) })
	classPath = filepath.Join(dir, "libs", "*")
	if err != nil || !avro {
		return java, classPath, err
	}
	dir, err = cache(ctx, "apicurio-"+apicurioVersion, func(dir string) error {
		return fetchJars(ctx, dir, []string{"io.apicurio:apicurio-registry-utils-converter:" + apicurioVersion})
	})
	// It brings an older Kafka, so it comes last.
	return java, classPath + string(filepath.ListSeparator) + filepath.Join(dir, "libs", "*"), err
}
