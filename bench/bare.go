package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/bench/internal/process"
)

// The bare readers discard what they read. They show what the source allows.
var (
	recvlogical = entrant{"pg_recvlogical", attachRecvlogical}
	goMySQL     = entrant{"bare go-mysql", attachGoMySQL}
)

// bare is a reader without output, whose drain fails unless it has read everything.
type bare func(ctx context.Context, jobs int) (process.Cost, error)

func (b bare) drain(ctx context.Context, jobs int) (process.Cost, error) { return b(ctx, jobs) }
func (bare) check(context.Context, workload) error                       { return nil }

func attachRecvlogical(ctx context.Context, s *scene) (reader, error) {
	name := s.newName()
	err := s.db.Exec(ctx, fmt.Sprintf(`
		CREATE PUBLICATION %s FOR TABLE tanks, jobs;
		SELECT pg_create_logical_replication_slot('%[1]s', 'pgoutput')`, name))
	return bare(func(ctx context.Context, _ int) (process.Cost, error) {
		var end string
		if err := s.db.DB.QueryRowContext(ctx, "SELECT pg_current_wal_lsn()::text").Scan(&end); err != nil {
			return process.Cost{}, err
		}
		// With --no-loop it succeeds only by reaching the end position.
		return process.Measure(s.server.Command(ctx, "pg_recvlogical", "--dbname", s.db.URL, "--slot", name, "--start", "--no-loop",
			"--endpos", end, "--option=proto_version=1", "--option=publication_names="+name, "--fsync-interval=0", "--file", os.DevNull))
	}), err
}

// attachGoMySQL reads with the library's own syncer and its defaults, in this process.
func attachGoMySQL(ctx context.Context, s *scene) (reader, error) {
	var from gomysql.Position
	var rest any
	err := s.db.DB.QueryRowContext(ctx, "SHOW BINARY LOG STATUS").Scan(&from.Name, &from.Pos, &rest, &rest, &rest)
	return bare(func(ctx context.Context, jobs int) (process.Cost, error) {
		began, used := time.Now(), process.CPUTime(os.Getpid())
		syncer := replication.NewBinlogSyncer(replication.BinlogSyncerConfig{
			ServerID: 100, Host: "127.0.0.1", Port: uint16(s.server.Port), User: "root", Logger: slog.New(slog.DiscardHandler),
		})
		defer syncer.Close()
		events, err := syncer.StartSync(from)
		if err != nil {
			return process.Cost{}, err
		}
		for rows := 0; rows < jobs*rowsPerJob; {
			event, err := events.GetEvent(ctx)
			if err != nil {
				return process.Cost{}, err
			}
			if _, ok := event.Event.(*replication.RowsEvent); ok {
				rows++
			}
		}
		return process.Cost{Wall: time.Since(began), CPU: process.CPUTime(os.Getpid()) - used}, nil
	}), err
}
