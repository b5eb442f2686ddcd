package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/servers"
)

// trial is one workload on one engine, drained by each reader in turn.
type trial struct {
	engine   servers.Engine
	workload workload
	entrants []entrant
}

// entrant is a reader with the limits that it must keep. A zero limit is none.
type entrant struct {
	reader
	// baseline marks the reader by whose time the others' are divided.
	baseline bool
	maxRatio float64
	maxBytes int64
}

const megabyte = 1_000_000

type sizes struct{ transactions, rows, vessels int }

// choose returns the trials of the named parts.
func choose(parts []string, size sizes) (trials []trial, err error) {
	if size.transactions < 1 || size.rows < 1 || size.vessels < 2 {
		return nil, errors.New("the sizes must be positive, with two vessels at least")
	}
	postgres, mariadb := servers.Engine{Name: "postgres"}, servers.Engine{Name: "mariadb"}
	for _, part := range parts {
		switch part {
		case "backlog":
			trials = append(trials, trial{postgres, workload{vessels: size.vessels, jobs: size.transactions}, []entrant{
				{reader: recvlogical, baseline: true},
				{reader: cellarToKafka, maxRatio: 2, maxBytes: 150 * megabyte},
				{reader: cellarEmbedded},
			}})
		case "huge":
			// With fewer, Postgres takes many minutes over each row's versions within the transaction.
			huge := workload{vessels: 10 * size.vessels, jobs: (size.rows + rowsPerJob - 1) / rowsPerJob, atOnce: true}
			for _, engine := range []servers.Engine{postgres, mariadb} {
				trials = append(trials, trial{engine, huge, []entrant{
					{reader: cellarToKafka, maxBytes: 500 * megabyte},
					{reader: cellarEmbedded, maxBytes: 500 * megabyte},
				}})
			}
		default:
			return nil, fmt.Errorf("there is no part %q: choose from backlog and huge", part)
		}
	}
	return trials, nil
}

// scene is what a reader has to work with.
type scene struct {
	*rig
	server   *servers.Server
	db       *servers.Database
	workload workload
}

func (t trial) run(ctx context.Context, rig *rig) (o outcome, err error) {
	server, err := servers.StartDatabase(ctx, t.engine)
	if err != nil {
		return o, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := server.NewDatabase(ctx)
	if err != nil {
		return o, err
	}
	defer db.DB.Close()
	if err := t.workload.install(ctx, db); err != nil {
		return o, err
	}

	drains := make([]drain, len(t.entrants))
	for i, e := range t.entrants {
		if drains[i], err = e.attach(ctx, scene{rig, server, db, t.workload}); err != nil {
			return o, fmt.Errorf("%s: %w", e.name, err)
		}
	}
	o.title = fmt.Sprintf("%s, on %s", t.workload, server.Engine)
	progress("writing %s", o.title)
	if err := t.workload.write(ctx, db); err != nil {
		return o, err
	}
	for i, e := range t.entrants {
		progress("draining with %s", e.name)
		cost, err := drains[i](ctx)
		if err != nil {
			return o, fmt.Errorf("%s: %w", e.name, err)
		}
		o.results = append(o.results, result{e, cost})
	}
	return o, nil
}
