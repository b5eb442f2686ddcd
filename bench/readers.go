package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// reader is a program that reads a source's log.
type reader struct {
	name string
	// attach marks the reader's place in the log, before the workload is written.
	attach func(context.Context, scene) (drain, error)
}

// drain reads the whole workload, and fails unless what came out is complete.
// Only the reading counts in its cost.
type drain func(context.Context) (cost, error)

var (
	recvlogical    = reader{"pg_recvlogical, discarding", attachRecvlogical}
	cellarToKafka  = reader{"cellar, into Kafka", attachCellarToKafka}
	cellarEmbedded = reader{"cellar, into the embedded log", attachCellarEmbedded}
)

func attachRecvlogical(ctx context.Context, s scene) (drain, error) {
	err := s.db.Exec(ctx, `
		CREATE PUBLICATION baseline FOR TABLE tanks, jobs;
		SELECT pg_create_logical_replication_slot('baseline', 'pgoutput')`)
	return func(ctx context.Context) (cost, error) {
		var end string
		if err := s.db.DB.QueryRowContext(ctx, "SELECT pg_current_wal_lsn()::text").Scan(&end); err != nil {
			return cost{}, err
		}
		// With --no-loop it succeeds only by reaching the end position.
		return measure(s.server.Command(ctx, "pg_recvlogical", "--dbname", s.db.URL, "--slot=baseline", "--start", "--no-loop",
			"--endpos", end, "--option=proto_version=1", "--option=publication_names=baseline", "--fsync-interval=0", "--file", os.DevNull))
	}, err
}

func attachCellarToKafka(ctx context.Context, s scene) (drain, error) {
	where := fmt.Sprintf("ledger: {url: 'kafka://%s/%s'}", s.broker.Addr, s.db.Name)
	return attachCellar(ctx, s, "kafka", where, topicEvents(s.broker.Addr, s.db.Name))
}

func attachCellarEmbedded(ctx context.Context, s scene) (drain, error) {
	dataDir := filepath.Join(s.folder, s.db.Name)
	return attachCellar(ctx, s, "embedded", fmt.Sprintf("data_dir: %q", dataDir), fileEvents(filepath.Join(dataDir, "ledger.db")))
}

// attachCellar opens a ledger. All settings but the mapping and where the ledger is are the defaults.
func attachCellar(ctx context.Context, s scene, site, where string, output events) (drain, error) {
	folder, err := os.MkdirTemp(s.folder, site)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(folder, "cellar.yaml")
	if err := os.WriteFile(config, fmt.Appendf(nil, "site: %s\nsource: {url: %q}\n%s%s", site, s.db.URL, where, mapping), 0o600); err != nil {
		return nil, err
	}
	catchUp := func(ctx context.Context) (cost, error) {
		return measure(exec.CommandContext(ctx, s.cellar, "run", "--once", "--config", config))
	}
	_, err = catchUp(ctx)
	return func(ctx context.Context) (cost, error) {
		c, err := catchUp(ctx)
		if err != nil {
			return c, err
		}
		progress("checking the ledger")
		return c, s.workload.check(ctx, output)
	}, err
}
