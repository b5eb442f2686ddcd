package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/ledger"
)

// Debezium's settings. It is tuned for each workload.
var (
	debeziumJVM    = []string{"-Xms256m", "-Xmx2g", "-XX:+UseParallelGC"}
	debeziumWorker = map[string]string{"key.converter.schemas.enable": "false", "value.converter.schemas.enable": "false"}

	debeziumOnBacklog = debeziumWith("Debezium", atLeastOnce, map[string]string{
		"max.batch.size": "8192", "max.queue.size": "32768", "poll.interval.ms": "10",
		"producer.override.batch.size": "524288", "producer.override.linger.ms": "20", "producer.override.compression.type": "lz4",
	})
	debeziumLive        = debeziumWith("Debezium", atLeastOnce, map[string]string{"poll.interval.ms": "1", "producer.override.linger.ms": "0"})
	debeziumExactlyOnce = debeziumWith("Debezium, exactly once", exactlyOnce, map[string]string{
		"poll.interval.ms": "1", "producer.override.linger.ms": "0", "exactly.once.support": "required", "transaction.boundary": "poll",
		// A transaction that begins while the last is being finished is retried after this long.
		"producer.override.retry.backoff.ms": "1",
	})
	// No target is held against this one.
	debeziumUntuned = debeziumWith("Debezium, untuned", atLeastOnce, nil)
)

// promise is what a connector's consumers can rely on.
type promise bool

const (
	// atLeastOnce neither commits nor syncs.
	atLeastOnce promise = false
	// exactlyOnce is the bridge's own: records and position in one transaction, on topics that sync each write.
	exactlyOnce promise = true
)

// connector is one of Debezium's, with a slot and topics of its own.
type connector struct {
	*scene
	promise  promise
	settings servers.Connector
}

func debeziumWith(label string, promise promise, tuning map[string]string) entrant {
	return entrant{label, func(ctx context.Context, s *scene) (_ reader, err error) {
		if s.worker == nil {
			options := servers.DebeziumOptions{Broker: s.broker.Addr, Worker: maps.Clone(debeziumWorker), JVM: debeziumJVM}
			if promise == exactlyOnce {
				options.ExactlyOnce = true
				options.Worker["offset.storage.flush.messages"] = "1"
			}
			if s.worker, err = servers.StartDebezium(ctx, options); err != nil {
				return nil, err
			}
		}
		name := s.newName()
		settings := map[string]string{
			"name": name, "topic.prefix": name, "slot.name": name, "schema.history.internal.file.filename": name + ".history",
			"decimal.handling.mode": "string", "include.schema.changes": "false",
		}
		maps.Copy(settings, tuning)
		c := connector{s, promise, servers.NewConnector(s.db, settings)}
		return c, c.snapshot(ctx)
	}}
}

func (c connector) topic(table string) string {
	schema := c.db.Name
	if c.db.Engine.Name == "postgres" {
		schema = "public"
	}
	return c.settings.Name() + "." + schema + "." + table
}

func (c connector) topics() []string { return []string{c.topic("tanks"), c.topic("jobs")} }

// snapshot has the connector read the vessels, and stops it at the start of the log.
func (c connector) snapshot(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(c.broker.Addr))
	if err != nil {
		return err
	}
	defer client.Close()
	var synced map[string]*string
	if c.promise == exactlyOnce {
		synced = map[string]*string{"flush.messages": new("1")}
	}
	created, err := kadm.NewClient(client).CreateTopics(ctx, 1, 1, synced, c.topics()...)
	if err = cmp.Or(err, created.Error()); err != nil {
		return err
	}
	return c.running(ctx, func() error {
		consumer, err := c.tap(ctx, true, c.topics()...)
		if err != nil {
			return err
		}
		defer consumer.Close()
		return consumer.await(ctx, c.vessels, nil)
	})
}

// running has the connector stream until a function returns.
func (c connector) running(ctx context.Context, while func() error) error {
	if err := c.worker.Add(ctx, c.settings); err != nil {
		return err
	}
	err := c.worker.AwaitStreaming(ctx, c.settings.Name())
	if err == nil {
		err = while()
	}
	return errors.Join(err, c.worker.Remove(context.WithoutCancel(ctx), c.settings.Name()))
}

// change is what the bench reads of Debezium's record.
type change struct {
	Op string
	// Read is when the connector came to the change, in milliseconds since 1970.
	Read  int64 `json:"ts_ms"`
	After struct {
		ID     int
		Litres string
	}
}

// drain leaves out all of the start-up: the clock starts when the connector has its first change.
func (c connector) drain(ctx context.Context, jobs int) (took process.Cost, err error) {
	consumer, err := c.tap(ctx, false, c.topics()...)
	if err != nil {
		return took, err
	}
	defer consumer.Close()
	err = c.running(ctx, func() error {
		var first change
		used := process.CPUTime(c.worker.PID())
		err := consumer.await(ctx, 1, func(record *kgo.Record) error { return json.Unmarshal(record.Value, &first) })
		if err == nil {
			err = consumer.await(ctx, jobs*rowsPerJob-1, nil)
		}
		took = process.Cost{Wall: time.Since(time.UnixMilli(first.Read)), CPU: process.CPUTime(c.worker.PID()) - used, PeakBytes: process.HighWater(c.worker.PID())}
		return err
	})
	return took, err
}

func (c connector) follow(ctx context.Context) error {
	return c.running(context.WithoutCancel(ctx), func() error {
		<-ctx.Done()
		return nil
	})
}

func (c connector) jobsTopic() string { return c.topic("jobs") }

func (connector) jobIn(record *kgo.Record) (int, error) {
	var job change
	err := json.Unmarshal(record.Value, &job)
	return job.After.ID, err
}

func (c connector) check(ctx context.Context, w workload) error {
	consumer, err := c.tap(ctx, true, c.topics()...)
	if err != nil {
		return err
	}
	defer consumer.Close()
	return w.checkChanges(func(each func([]byte) error) error {
		return consumer.readAll(ctx, func(record *kgo.Record) error { return each(record.Value) })
	})
}

// checkChanges fails unless Debezium's records have each job once, and two updates for each.
func (w workload) checkChanges(values func(each func([]byte) error) error) error {
	inserted, updates := make([]bool, w.jobs), 0
	err := values(func(value []byte) error {
		var c change
		if err := json.Unmarshal(value, &c); err != nil || c.Op != "c" {
			if c.Op == "u" {
				updates++
			}
			return err
		}
		n := c.After.ID
		_, _, volume := w.job(n)
		switch litres, _ := ledger.ParseLitres(c.After.Litres); {
		case n < 1 || n > w.jobs || litres != volume:
			return fmt.Errorf("the record %s is none of the jobs", value)
		case inserted[n-1]:
			return fmt.Errorf("a record has job %d again", n)
		}
		inserted[n-1] = true
		return nil
	})
	switch lost := slices.Index(inserted, false); {
	case err == nil && lost >= 0:
		return fmt.Errorf("job %d is not in Debezium's topic", lost+1)
	case err == nil && updates != 2*w.jobs:
		return fmt.Errorf("the records have %d updates for %d jobs", updates, w.jobs)
	}
	return err
}
