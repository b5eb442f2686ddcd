package debezium

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/broker"
)

// How long an outage is waited out: by a question, and by reading that someone waits for.
const (
	briefly = 3 * time.Second
	awhile  = 30 * time.Second
)

// Source reads the topics of one connector. It implements [capture.Source].
type Source struct {
	prefix   prefix
	config   Config
	giveUp   bool
	log      *slog.Logger
	pace     pace
	cluster  cluster
	registry *registry
	schemas  schemaCache
}

// Open returns the source at a URL such as debezium://host:9092,host2:9092/prefix,
// whose path is the connector's topic.prefix. It does not connect.
func Open(options capture.Options, config Config) (*Source, error) {
	brokers, name, err := broker.ParseURL(options.URL, "debezium", "source", "topic.prefix")
	if err != nil {
		return nil, err
	}
	s := &Source{
		prefix: prefix(name), config: config, giveUp: options.GiveUp, pace: usualPace,
		log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
	}
	if s.registry, err = newRegistry(config.Registry); err != nil {
		return nil, err
	}
	if s.cluster, err = newKafka(brokers, config); err != nil {
		return nil, err
	}
	return s, nil
}

// Snapshot implements [capture.Source]. It asks nothing of Debezium or the database:
// it folds the topics, from Debezium's own snapshot up to the last whole transaction.
func (s *Source) Snapshot(ctx context.Context, tables []capture.Selection, row func(capture.Change) error) (capture.Batch, error) {
	tick, err := link{s, awhile}.fold(ctx, tables, nil, row)
	tick.CaughtUp = false
	return tick, err
}

// Stream implements [capture.Source]. Streams share nothing, so none displaces another.
func (s *Source) Stream(ctx context.Context, tables []capture.Selection, from capture.Checkpoint) (capture.Stream, error) {
	m, err := link{s, awhile}.resume(ctx, tables, from)
	if err != nil {
		return nil, err
	}
	if !s.giveUp {
		m.patience = 0
	}
	return &stream{merge: m}, nil
}

// Audit implements [capture.Source]. Its rows are those that the topics add up to, so
// it cannot show what Debezium itself has missed.
func (s *Source) Audit(ctx context.Context, tables []capture.Selection, auditor capture.Auditor) error {
	l := link{s, awhile}
	var upTo *memory
	if auditor.From != nil {
		from, err := auditor.From(ctx)
		if err != nil {
			return err
		}
		if upTo, err = l.backlog(ctx, tables, from, auditor.Backlog); err != nil {
			return err
		}
	}
	if auditor.Row == nil {
		return nil
	}
	_, err := l.fold(ctx, tables, upTo, auditor.Row)
	return err
}

// backlog delivers what follows a checkpoint, and returns where it ended.
func (l link) backlog(ctx context.Context, tables []capture.Selection, from capture.Checkpoint, each func(capture.Batch) error) (*memory, error) {
	m, err := l.resume(ctx, tables, from)
	if err != nil {
		return nil, err
	}
	tick, err := m.drain(ctx, func(p *part) error {
		batch, err := m.batch(ctx, p)
		if err != nil {
			return err
		}
		return each(batch)
	})
	if err == nil {
		err = each(tick)
	}
	if err != nil {
		return nil, err
	}
	return l.prefix.recall(tick.Checkpoint)
}

// Detach implements [capture.Source]. Capture makes nothing in Kafka, and the connector is not its to remove.
func (s *Source) Detach(context.Context) ([]string, error) { return nil, nil }

// Close implements [capture.Source].
func (s *Source) Close() error {
	s.cluster.close()
	return nil
}
