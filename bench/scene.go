package main

import (
	"context"
	"errors"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// entrant is a program that reads a source's log.
type entrant struct {
	name string
	// attach marks a new reader's place in the log, before the jobs are done.
	attach func(context.Context, *scene) (reader, error)
}

// reader is one installation of an entrant.
type reader interface {
	// drain reads the jobs that have been done since it last ran, and stops.
	drain(ctx context.Context, jobs int) (process.Cost, error)
	// check fails unless the output has the workload's jobs, each once.
	check(context.Context, workload) error
}

// scene is a database with the app's tables, on a server of its own.
type scene struct {
	*rig
	server *servers.Server
	db     *servers.Database
	// worker is started for the first of Debezium's connectors, and runs the others too.
	worker *servers.Debezium
}

// stage sets a scene, plays it and clears it away.
func (r *rig) stage(ctx context.Context, engine servers.Engine, settings []string, w workload, play func(*scene) error) (err error) {
	s := &scene{rig: r}
	if s.server, err = servers.StartDatabase(ctx, engine, settings...); err != nil {
		return err
	}
	defer func() {
		if s.worker != nil {
			err = errors.Join(err, s.worker.Close())
		}
		err = errors.Join(err, s.server.Close())
	}()
	if s.db, err = s.server.NewDatabase(ctx); err != nil {
		return err
	}
	defer s.db.DB.Close()
	if err := w.install(ctx, s.db); err != nil {
		return err
	}
	return play(s)
}
