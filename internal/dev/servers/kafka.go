package servers

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

// quickJVM leaves out the optimising compiler.
const quickJVM = "-XX:TieredStopAtLevel=1"

var kafkaSignals = signals{stop: syscall.SIGTERM, crash: syscall.SIGKILL}

// KafkaOptions adjusts a broker. The zero value is a plain one on a free port.
type KafkaOptions struct {
	// Port is that of the plaintext listener; 0 picks a free one.
	Port int
	// Properties are added to the broker's configuration, and win over it.
	Properties map[string]string
	// Secure adds the listeners that [KafkaSecurity] describes.
	Secure bool
	// QuickStart trades the JVM's top speed for a cheaper start. It suits tests,
	// and spoils a benchmark.
	QuickStart bool
	// Proxied adds a listener for a proxy to stand in front of. See [Kafka.Proxy].
	Proxied bool
}

// Kafka is one Apache Kafka broker in KRaft mode, which creates no topic unasked.
// Stop, Kill, Start and Close must not be called concurrently.
type Kafka struct {
	Addr     string // host:port of the plaintext listener
	LogFile  string
	Security *KafkaSecurity // nil unless the options ask for it
	// Proxy is where a proxy is to listen, and BehindProxy where it is to connect. Clients
	// that come that way are told to keep to it. Both are empty unless the options ask.
	Proxy, BehindProxy string

	folder   string
	java     string
	javaArgs []string
	process  *process
}

// StartKafka starts an empty broker and returns when it can serve a
// transaction. It runs until Close, whatever becomes of ctx.
func StartKafka(ctx context.Context, options KafkaOptions) (*Kafka, error) {
	brokers, err := StartKafkaCluster(ctx, 1, options)
	if err != nil {
		return nil, err
	}
	return brokers[0], nil
}

// StartKafkaCluster is [StartKafka] for several brokers, each of which is a controller too.
func StartKafkaCluster(ctx context.Context, size int, options KafkaOptions) (brokers []*Kafka, err error) {
	defer func() {
		if err != nil {
			for _, k := range brokers {
				err = errors.Join(err, k.Close())
			}
			brokers = nil
		}
	}()
	for range size {
		k, err := newKafka(ctx, options)
		if err != nil {
			return brokers, err
		}
		brokers = append(brokers, k)
	}
	if err := configureCluster(brokers, options); err != nil {
		return brokers, err
	}
	// The id is 16 bytes. These are letters and digits, so its text cannot begin with a dash.
	clusterID := base64.RawURLEncoding.EncodeToString([]byte(rand.Text()[:16]))
	// None is ready before the others have started.
	starting, ctx := errgroup.WithContext(ctx)
	for _, k := range brokers {
		starting.Go(func() error {
			if err := k.format(ctx, clusterID); err != nil {
				return err
			}
			return k.Start(ctx)
		})
	}
	return brokers, starting.Wait()
}

func newKafka(ctx context.Context, options KafkaOptions) (*Kafka, error) {
	java, classPath, err := provideKafka(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := tempFolder("kafka", nil)
	if err != nil {
		return nil, err
	}
	k := &Kafka{
		LogFile: filepath.Join(folder, "server.log"),
		folder:  folder,
		java:    java,
		javaArgs: []string{"-cp", classPath, "-Xms256m", "-Xmx1g", "-XX:+UseSerialGC", "-XX:-UsePerfData",
			"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", // Checking each class is much of a start.
			"-Djava.io.tmpdir=" + folder, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"},
	}
	if options.QuickStart {
		k.javaArgs = append(k.javaArgs, quickJVM)
	}
	return k, nil
}

// Start starts a stopped broker on its ports and data, and returns when it can
// serve a transaction.
func (k *Kafka) Start(ctx context.Context) (err error) {
	if k.process.running() {
		return errors.New("the broker is already running: stop it first")
	}
	cmd := k.command(context.WithoutCancel(ctx), "kafka.Kafka", k.configFile())
	k.process, err = launch(ctx, cmd, kafkaSignals, k.LogFile, k.ready)
	return err
}

// Stop shuts the broker down cleanly and keeps its data.
func (k *Kafka) Stop() { k.process.stop() }

// Kill ends the broker with SIGKILL and keeps its data.
func (k *Kafka) Kill() { k.process.kill() }

// Pid returns the process id of the broker's current run.
func (k *Kafka) Pid() int { return k.process.cmd.Process.Pid }

// Exited returns a channel that is closed when the broker's current run ends.
func (k *Kafka) Exited() <-chan struct{} { return k.process.exited }

// Close ends the broker and deletes its data.
func (k *Kafka) Close() error {
	k.Kill()
	return os.RemoveAll(k.folder)
}

func (k *Kafka) format(ctx context.Context, clusterID string) error {
	args := []string{quickJVM, "kafka.tools.StorageTool", "format", "--cluster-id", clusterID, "--config", k.configFile()}
	if k.Security != nil {
		args = append(args, k.Security.formatArgs()...)
	}
	return run(k.command(ctx, args...))
}

func (k *Kafka) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, k.java, slices.Concat(k.javaArgs, args)...)
	cmd.Dir = k.folder
	return cmd
}

// ready asks for a transactional producer id, which makes the broker create
// and load its transaction log.
func (k *Kafka) ready(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(k.Addr), kgo.TransactionalID("servers-ready"),
		kgo.RetryBackoffFn(func(int) time.Duration { return 100 * time.Millisecond }))
	if err != nil {
		return err
	}
	defer client.Close()
	if _, _, err := client.ProducerID(ctx); err != nil {
		return fmt.Errorf("no transaction coordinator at %s: %w", k.Addr, err)
	}
	return nil
}
