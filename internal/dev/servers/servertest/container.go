package servertest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const (
	redpandaImage    = "redpandadata/redpanda:v25.2.1"
	containerTimeout = 10 * time.Minute // includes pulling the image
)

var dockerAnswers = sync.OnceValue(func() (answers bool) {
	defer func() { _ = recover() }() // testcontainers panics when it finds no engine.
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	return provider.Health(ctx) == nil
})

func databaseContainer(ctx context.Context, engine servers.Engine) (servers.Endpoint, func() error, error) {
	ctx, cancel := context.WithTimeout(ctx, containerTimeout)
	defer cancel()
	engine.Version = engine.Series()
	server := servers.Endpoint{Engine: engine}

	container, err := runDatabase(ctx, engine)
	terminate := func() error { return testcontainers.TerminateContainer(container) }
	if err == nil {
		// The first port is the one for SQL: MySQL's other, 33060, is higher.
		server.Addr, err = container.Endpoint(ctx, "")
	}
	if err == nil {
		err = server.Provision(ctx)
	}
	if err != nil {
		return server, nil, errors.Join(fmt.Errorf("start %s in Docker: %w", engine, err), terminate())
	}
	return server, terminate, nil
}

// runDatabase runs the engine's official image, which has the engine's name.
func runDatabase(ctx context.Context, engine servers.Engine) (testcontainers.Container, error) {
	image := engine.Name + ":" + engine.Version
	if engine.Name == "postgres" {
		return postgres.Run(ctx, image,
			testcontainers.WithEnv(map[string]string{"POSTGRES_HOST_AUTH_METHOD": "trust"}),
			testcontainers.WithCmdArgs(engine.Flags()...),
			postgres.BasicWaitStrategies())
	}
	return testcontainers.Run(ctx, image,
		testcontainers.WithEnv(map[string]string{"MYSQL_ALLOW_EMPTY_PASSWORD": "yes"}),
		testcontainers.WithCmd(engine.Flags()...),
		testcontainers.WithExposedPorts("3306/tcp"),
		testcontainers.WithWaitStrategyAndDeadline(containerTimeout, wait.ForListeningPort("3306/tcp").WithStartupTimeout(containerTimeout)))
}

// redpandaScript waits to be told its address: a broker must advertise the port
// that Docker gives it, which is known only once the container runs.
const redpandaScript = `until [ -s /tmp/address ]; do sleep 0.1; done
exec rpk redpanda start --mode dev-container --smp 1 --kafka-addr 0.0.0.0:9092 --advertise-kafka-addr "$(cat /tmp/address)"`

// brokerContainer does without testcontainers' Redpanda module, whose v0.40.0
// does not compile with the testcontainers that iceberg-go requires.
func brokerContainer(ctx context.Context) (*servers.Kafka, func() error, error) {
	ctx, cancel := context.WithTimeout(ctx, containerTimeout)
	defer cancel()
	broker := &servers.Kafka{}

	container, err := testcontainers.Run(ctx, redpandaImage, testcontainers.WithExposedPorts("9092/tcp"),
		testcontainers.WithEntrypoint("sh", "-c"), testcontainers.WithCmd(redpandaScript))
	terminate := func() error { return testcontainers.TerminateContainer(container) }
	if err == nil {
		broker.Addr, err = container.PortEndpoint(ctx, "9092/tcp", "")
	}
	if err == nil {
		err = container.CopyToContainer(ctx, []byte(broker.Addr), "/tmp/address", 0o644)
	}
	if err == nil {
		err = wait.ForLog("Successfully started Redpanda").WaitUntilReady(ctx, container)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("start Redpanda in Docker: %w", err), terminate())
	}
	return broker, terminate, nil
}
