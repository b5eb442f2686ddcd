package main

import (
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

type sizes struct{ transactions, vessels, rows, seconds, repeats int }

// parts each print their tables, and return how they stand against their targets.
var parts = map[string]func(context.Context, *rig) ([]target, error){
	"postgres": func(ctx context.Context, r *rig) ([]target, error) {
		return backlogPart(ctx, r, postgres, recvlogical, 0.8)
	},
	"mysql":  func(ctx context.Context, r *rig) ([]target, error) { return backlogPart(ctx, r, mysql, goMySQL, 2.5) },
	"growth": growthPart,
	"live":   livePart,
	"huge":   hugePart,
	"past":   pastPart,
}

var (
	postgres = servers.Engine{Name: "postgres"}
	mysql    = servers.Engine{Name: "mysql"}
	mariadb  = servers.Engine{Name: "mariadb"}
)

// backlogPart allows the bridge some times the time of the engine's bare reader.
func backlogPart(ctx context.Context, r *rig, engine servers.Engine, bare entrant, times float64) ([]target, error) {
	drained, err := backlog{
		engine: engine, workload: workload{vessels: r.vessels, jobs: r.transactions}, repeats: r.repeats,
		entrants: []entrant{bare, debeziumOnBacklog, cellarToKafka, cellarEmbedded},
	}.run(ctx, r)
	if err != nil {
		return nil, err
	}
	floor, peer, kafka, embedded := drained[0], drained[1], drained[2], drained[3]
	on := engine.Name + ": "
	return []target{
		atLeast(on+"our rate into Kafka, in Debezium's", ratio(peer.Wall, kafka.Wall), 3),
		atMost(on+"our time into Kafka, in that of "+bare.name, ratio(kafka.Wall, floor.Wall), times),
		atMost(on+"our time into the embedded log, in that into Kafka", ratio(embedded.Wall, kafka.Wall), 1.5),
		atLeast(on+"Debezium's peak memory, in ours", ratio(peer.PeakBytes, max(kafka.PeakBytes, embedded.PeakBytes)), 8),
	}, nil
}

func growthPart(ctx context.Context, r *rig) (targets []target, err error) {
	entrants := []entrant{cellarToKafka, cellarEmbedded}
	var drained [2][]drainage
	for i, times := range []int{1, 10} {
		drained[i], err = backlog{
			engine: postgres, workload: workload{vessels: r.vessels, jobs: times * r.transactions}, repeats: r.repeats,
			entrants: entrants, restart: true,
		}.run(ctx, r)
		if err != nil {
			return nil, err
		}
	}
	for i, e := range entrants {
		once, tenfold := drained[0][i], drained[1][i]
		targets = append(targets,
			atMost(e.name+": time for ten times the backlog", ratio(tenfold.Wall, once.Wall), 11),
			atMost(e.name+": memory for ten times the backlog", ratio(tenfold.PeakBytes, once.PeakBytes), 1.5),
			atMost(e.name+": restart with ten times the history", ratio(tenfold.restart, once.restart), 1.5))
	}
	return targets, nil
}

func livePart(ctx context.Context, r *rig) (targets []target, err error) {
	for _, engine := range []servers.Engine{postgres, mysql} {
		spells, err := live(ctx, r, engine, []entrant{nobody, cellarToKafka, debeziumExactlyOnce, debeziumLive, debeziumUntuned})
		if err != nil {
			return targets, err
		}
		ours, alike, unsynced := spells[1].lag.p99, spells[2].lag.p99, spells[3].lag.p99
		what := engine.Name + ": our p99 from commit to consumer, in Debezium's "
		targets = append(targets,
			atMost(what+"exactly once and synced", ratio(ours, alike), 0.5),
			atMost(what+"at least once and unsynced", ratio(ours, unsynced), 2))
	}
	return targets, nil
}

// hugePart takes each figure once, since memory varies little.
func hugePart(ctx context.Context, r *rig) (targets []target, err error) {
	// With fewer vessels, Postgres takes many minutes over each row's versions within the transaction.
	huge := workload{vessels: 10 * r.vessels, jobs: (r.rows + rowsPerJob - 1) / rowsPerJob, atOnce: true}
	entrants := []entrant{cellarToKafka, cellarEmbedded}
	for _, engine := range []servers.Engine{postgres, mariadb} {
		drained, err := backlog{engine: engine, workload: huge, repeats: 1, entrants: entrants}.run(ctx, r)
		if err != nil {
			return targets, err
		}
		for i, e := range entrants {
			what := fmt.Sprintf("%s: megabytes for the huge transaction, %s", engine.Name, e.name)
			targets = append(targets, atMost(what, ratio(drained[i].PeakBytes, megabyte), 500))
		}
	}
	return targets, nil
}
