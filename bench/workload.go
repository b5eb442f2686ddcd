package main

import (
	"context"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/servers"
	"github.com/cellarledger/cellarledger/ledger"
)

// workload is a run of transfers, which the app logs. They go from the first half
// of the vessels to the second, so no two cancel within a transaction.
type workload struct {
	vessels, jobs int
	// atOnce puts all jobs into one transaction. Otherwise each has its own.
	atOnce bool
}

// rowsPerJob is two updates and an insert.
const rowsPerJob = 3

// mapping is the part of cellar.yaml that describes the workload's tables.
const mapping = `
vessels: [{table: tanks, name: code}]
volumes: [{table: tanks, vessel: id, lot: lot, volume: litres}]
operations:
  - {table: jobs, kind: task, from: from_tank, to: to_tank, volume: litres, time: done_at, operator: done_by}
`

func (w workload) String() string {
	if w.atOnce {
		return fmt.Sprintf("one transaction of %d changed rows in %d vessels", w.jobs*rowsPerJob, w.vessels)
	}
	return fmt.Sprintf("%d transactions of two updates and an insert in %d vessels", w.jobs, w.vessels)
}

// job returns what the n-th job does, counting from 1. The SQL in write says the same.
func (w workload) job(n int) (from, to string, volume ledger.Volume) {
	half := w.vessels / 2
	return fmt.Sprint("T", 1+n%half), fmt.Sprint("T", 1+half+7*n%half), ledger.Volume(1+n%9) * ledger.Litre
}

func (w workload) install(ctx context.Context, db *servers.Database) error {
	moment, numbers, identity := "datetime", "seq_1_to_%d", ""
	if db.Engine.Name == "postgres" {
		moment, numbers = "timestamp", "generate_series(1, %d) AS seq"
		identity = "ALTER TABLE tanks REPLICA IDENTITY FULL; ALTER TABLE jobs REPLICA IDENTITY FULL"
	}
	enough := 1000 + 9*w.jobs/(w.vessels/2)
	return db.Exec(ctx, fmt.Sprintf(`
		CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(20), lot varchar(20), litres decimal(14,3));
		CREATE TABLE jobs (id integer PRIMARY KEY, task varchar(20), from_tank integer, to_tank integer,
			litres decimal(14,3), done_at %s, done_by varchar(40));
		INSERT INTO tanks SELECT seq, CONCAT('T', seq), 'GRE-25', %d FROM %s;
		%s`, moment, enough, fmt.Sprintf(numbers, w.vessels), identity))
}

// write does the jobs, in a loop inside the server.
func (w workload) write(ctx context.Context, db *servers.Database) error {
	job := fmt.Sprintf(`
		UPDATE tanks SET litres = litres - (1 + n %% 9) WHERE id = 1 + n %% %[1]d;
		UPDATE tanks SET litres = litres + (1 + n %% 9) WHERE id = 1 + %[1]d + 7 * n %% %[1]d;
		INSERT INTO jobs VALUES (n, 'transfer', 1 + n %% %[1]d, 1 + %[1]d + 7 * n %% %[1]d, 1 + n %% 9, LOCALTIMESTAMP, 'mara');`, w.vessels/2)
	if !w.atOnce {
		job += " COMMIT;"
	}
	loop := "BEGIN NOT ATOMIC SET autocommit = 0; FOR n IN 1..%d DO %s END FOR; COMMIT; SET autocommit = 1; END"
	if db.Engine.Name == "postgres" {
		loop = "DO $$ BEGIN FOR n IN 1..%d LOOP %s END LOOP; END $$"
	}
	if _, err := db.DB.ExecContext(ctx, fmt.Sprintf(loop, w.jobs, job)); err != nil || db.Engine.Name != "postgres" {
		return err
	}
	// Otherwise autovacuum or a checkpoint would fall into some reader's time.
	return db.Exec(ctx, "VACUUM ANALYZE; CHECKPOINT")
}
