package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink/embedded"
)

var (
	cellarToKafka = entrant{"cellar into Kafka", func(ctx context.Context, s *scene) (reader, error) {
		b, err := attachBridge(ctx, s, fmt.Sprintf("ledger: {url: 'kafka://%s/%%s'}", s.broker.Addr))
		return kafkaBridge{b}, err
	}}
	cellarEmbedded = entrant{"cellar embedded", func(ctx context.Context, s *scene) (reader, error) {
		b, err := attachBridge(ctx, s, "data_dir: %s")
		return embeddedBridge{b}, err
	}}
)

// bridge is the cellar program, with a ledger of its own. All settings but the
// mapping and where the ledger is are the defaults.
type bridge struct {
	*scene
	site, config string
}

// attachBridge opens a ledger. where has %s for the site's name.
func attachBridge(ctx context.Context, s *scene, where string) (bridge, error) {
	b := bridge{scene: s, site: s.newName()}
	b.config = filepath.Join(s.folder, b.site+".yaml")
	config := fmt.Appendf(nil, "site: %s\nsource: {url: %q}\n%s%s", b.site, s.db.URL, fmt.Sprintf(where, b.site), mapping)
	if err := os.WriteFile(b.config, config, 0o600); err != nil {
		return b, err
	}
	_, err := b.run(ctx, "--once")
	return b, err
}

func (b bridge) run(ctx context.Context, flags ...string) (process.Cost, error) {
	cmd := exec.CommandContext(ctx, b.cellar, append([]string{"run", "--config", b.config}, flags...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return process.Measure(cmd)
}

// catchUp times a run from its launch, so with its start-up, until arrived returns.
func (b bridge) catchUp(ctx context.Context, arrived func(context.Context) error) (c process.Cost, err error) {
	both, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	both.Go(func() (err error) {
		c, err = b.run(ctx, "--once")
		return err
	})
	var took time.Duration
	both.Go(func() error {
		defer func() { took = time.Since(began) }()
		return arrived(ctx)
	})
	err = both.Wait()
	c.Wall = took
	return c, err
}

type kafkaBridge struct{ bridge }

func (b kafkaBridge) drain(ctx context.Context, jobs int) (process.Cost, error) {
	consumer, err := b.tap(ctx, false, b.site)
	if err != nil {
		return process.Cost{}, err
	}
	defer consumer.Close()
	return b.catchUp(ctx, func(ctx context.Context) error { return consumer.await(ctx, jobs, nil) })
}

func (b kafkaBridge) check(ctx context.Context, w workload) error {
	return w.check(ctx, topicEvents(b.broker.Addr, b.site))
}

func (b kafkaBridge) follow(ctx context.Context) error {
	_, err := b.run(ctx)
	return err
}

func (b kafkaBridge) jobsTopic() string { return b.site }

func (kafkaBridge) jobIn(record *kgo.Record) (int, error) {
	e, err := ledger.Decode(record.Value)
	return jobOf(&e), err
}

type embeddedBridge struct{ bridge }

func (b embeddedBridge) path() string { return filepath.Join(b.folder, b.site, "ledger.db") }

func (b embeddedBridge) drain(ctx context.Context, jobs int) (process.Cost, error) {
	log, err := embedded.Open(b.path())
	if err != nil {
		return process.Cost{}, err
	}
	defer log.Close()
	before, err := log.Status(ctx)
	if err != nil {
		return process.Cost{}, err
	}
	return b.catchUp(ctx, func(ctx context.Context) error {
		for seq, moved := before.Head.Seq, time.Now(); time.Since(moved) < patience; time.Sleep(process.SampleEvery / 2) {
			now, err := log.Status(ctx)
			if err != nil || now.Head.Seq >= before.Head.Seq+int64(jobs) {
				return err
			}
			if now.Head.Seq > seq {
				seq, moved = now.Head.Seq, time.Now()
			}
		}
		return fmt.Errorf("the ledger has not grown for %s", patience)
	})
}

func (b embeddedBridge) check(ctx context.Context, w workload) error {
	return w.check(ctx, fileEvents(b.path()))
}
