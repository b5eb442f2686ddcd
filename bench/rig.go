package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// rig is what all parts share.
type rig struct {
	sizes
	folder string
	cellar string // the program's path
	broker *servers.Kafka
	named  int
}

// newRig builds cellar, unless it is given one, and starts the broker.
func newRig(ctx context.Context, program string, size sizes) (*rig, error) {
	folder, err := os.MkdirTemp("", "cellar-bench-")
	if err != nil {
		return nil, err
	}
	r := &rig{sizes: size, folder: folder, cellar: program}
	if program == "" {
		err = r.build(ctx)
	}
	if err == nil {
		progress("starting Kafka")
		r.broker, err = servers.StartKafka(ctx, servers.KafkaOptions{})
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return r, nil
}

func (r *rig) build(ctx context.Context) (err error) {
	progress("building cellar")
	r.cellar, err = process.Build(ctx, r.folder)
	return err
}

// newName returns a name for a site, slot or topic that no other has.
func (r *rig) newName() string {
	r.named++
	return fmt.Sprint("reader", r.named)
}

func (r *rig) close() error { return errors.Join(r.broker.Close(), os.RemoveAll(r.folder)) }
