package servers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// DebeziumOptions adjusts a Kafka Connect worker.
type DebeziumOptions struct {
	// Broker is the host:port of the Kafka that it writes to.
	Broker string
	// Connectors run from the start. [Debezium.Add] adds more.
	Connectors []Connector
	// Worker is added to the worker's configuration, and wins over it. Unless it
	// says otherwise, records are JSON with schemas.
	Worker map[string]string
	// JVM are options for Java, such as "-Xmx1g". Without any it has its own defaults.
	JVM []string
	// Avro lets connectors use io.apicurio.registry.utils.converter.AvroConverter.
	Avro bool
	// QuickStart trades the JVM's top speed for a cheaper start. It suits tests,
	// and spoils a benchmark.
	QuickStart bool
	// ExactlyOnce has connectors commit their records and offsets in Kafka transactions.
	// Only a distributed worker can, so its connectors must come by [Debezium.Add].
	ExactlyOnce bool
}

// Debezium is a Kafka Connect worker that has Debezium's connectors for
// Postgres and MySQL. Stop, Kill, Start and Close must not be called concurrently.
type Debezium struct {
	URL     string // of Connect's REST API
	LogFile string

	folder   string
	java     string
	javaArgs []string
	process  *process

	mu         sync.Mutex
	connectors map[string]running
}

// StartDebezium starts a worker, and returns when its API answers. Its connectors
// are starting by then: see [Debezium.AwaitStreaming]. It runs until Close,
// whatever becomes of ctx.
func StartDebezium(ctx context.Context, options DebeziumOptions) (*Debezium, error) {
	java, classPath, err := provideDebezium(ctx, options.Avro)
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	folder, err := tempFolder("debezium", nil)
	if err != nil {
		return nil, err
	}
	d := &Debezium{
		URL: "http://" + loopback(port), LogFile: filepath.Join(folder, "server.log"),
		folder: folder, java: java, connectors: map[string]running{},
		javaArgs: []string{"-cp", classPath, "-XX:-UsePerfData", "-Djava.io.tmpdir=" + folder,
			"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-Dorg.slf4j.simpleLogger.log." + coordinator + "=info"},
	}
	if options.QuickStart {
		d.javaArgs = append(d.javaArgs, quickJVM, "-Xms256m", "-Xmx1g", "-XX:+UseSerialGC",
			"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote")
	}
	d.javaArgs = append(d.javaArgs, options.JVM...)
	for _, connector := range options.Connectors {
		d.connectors[connector.Name()] = running{Connector: connector}
	}
	worker := map[string]string{
		"bootstrap.servers": options.Broker,
		"listeners":         d.URL,
		"key.converter":     "org.apache.kafka.connect.json.JsonConverter",
		"value.converter":   "org.apache.kafka.connect.json.JsonConverter",
		"plugin.discovery":  "service_load", // The default opens every class.
	}
	mode, storage := "ConnectStandalone", map[string]string{"offset.storage.file.filename": filepath.Join(folder, "offsets")}
	if options.ExactlyOnce {
		mode, storage = "ConnectDistributed", exactlyOnceWorker(filepath.Base(folder))
	}
	maps.Copy(worker, storage)
	d.javaArgs = append(d.javaArgs, "org.apache.kafka.connect.cli."+mode, "worker.properties")
	maps.Copy(worker, options.Worker)
	if _, err = d.writeProperties("worker", worker); err == nil {
		err = d.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// exactlyOnceWorker returns the settings of a distributed worker that is alone in its group.
func exactlyOnceWorker(group string) map[string]string {
	worker := map[string]string{"group.id": group, "exactly.once.source.support": "enabled", "offset.storage.partitions": "1"}
	for _, store := range []string{"config", "offset", "status"} {
		worker[store+".storage.topic"] = group + "." + store
		worker[store+".storage.replication.factor"] = "1"
	}
	return worker
}

// Start starts a stopped worker, whose connectors carry on from the offsets that
// it last stored, and returns when its API answers.
func (d *Debezium) Start(ctx context.Context) (err error) {
	if d.process.running() {
		return errors.New("the worker is already running: stop it first")
	}
	args := slices.Clone(d.javaArgs)
	d.mu.Lock()
	defer d.mu.Unlock()
	for name, connector := range d.connectors {
		file, err := d.writeProperties("connector-"+name, connector.Connector)
		if err != nil {
			return err
		}
		args, d.connectors[name] = append(args, file), running{connector.Connector, d.logSize()}
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), d.java, args...)
	cmd.Dir = d.folder
	d.process, err = launch(ctx, cmd, kafkaSignals, d.LogFile, func(ctx context.Context) error {
		_, err := d.call(ctx, http.MethodGet, "/health", nil)
		return err
	})
	return err
}

// Stop shuts the worker down cleanly, which stores its offsets.
func (d *Debezium) Stop() { d.process.stop() }

// Kill ends the worker with SIGKILL. What it sent since it last stored its
// offsets (`offset.flush.interval.ms`), it sends again after Start.
func (d *Debezium) Kill() { d.process.kill() }

// PID returns the process id of the worker's current run.
func (d *Debezium) PID() int { return d.process.cmd.Process.Pid }

// Close ends the worker and deletes its offsets. Its topics and slots stay.
func (d *Debezium) Close() error {
	d.Kill()
	return os.RemoveAll(d.folder)
}

func (d *Debezium) writeProperties(name string, properties map[string]string) (file string, err error) {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&text, "%s=%s\n", name, strings.ReplaceAll(properties[name], `\`, `\\`))
	}
	file = name + ".properties"
	return file, os.WriteFile(filepath.Join(d.folder, file), []byte(text.String()), 0o600)
}
