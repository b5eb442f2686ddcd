package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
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

// job returns what the n-th job does, counting from 1. The SQL in install says the same.
func (w workload) job(n int) (from, to string, volume ledger.Volume) {
	half := w.vessels / 2
	return fmt.Sprint("T", 1+n%half), fmt.Sprint("T", 1+half+7*n%half), ledger.Volume(1+n%9) * ledger.Litre
}

// install makes the tables, and a procedure that does a run of jobs inside the server.
func (w workload) install(ctx context.Context, db *servers.Database) error {
	job := fmt.Sprintf(`
		UPDATE tanks SET litres = litres - (1 + n %% 9) WHERE id = 1 + n %% %[1]d;
		UPDATE tanks SET litres = litres + (1 + n %% 9) WHERE id = 1 + %[1]d + 7 * n %% %[1]d;
		INSERT INTO jobs VALUES (n, 'transfer', 1 + n %% %[1]d, 1 + %[1]d + 7 * n %% %[1]d, 1 + n %% 9, LOCALTIMESTAMP, 'mara');`, w.vessels/2)
	if !w.atOnce {
		job += " COMMIT;"
	}
	moment, identity := "datetime", ""
	procedure := `CREATE PROCEDURE do_jobs(n integer, upto integer)
		BEGIN SET autocommit = 0; WHILE n <= upto DO %s SET n = n + 1; END WHILE; SET autocommit = 1; END`
	if db.Engine.Name == "postgres" {
		moment, identity = "timestamp", "ALTER TABLE tanks REPLICA IDENTITY FULL; ALTER TABLE jobs REPLICA IDENTITY FULL"
		procedure = `CREATE PROCEDURE do_jobs(since integer, upto integer) LANGUAGE plpgsql
			AS $$ BEGIN FOR n IN since..upto LOOP %s END LOOP; END $$`
	}
	tanks, enough := make([]string, w.vessels), 1000+9*w.jobs/(w.vessels/2)
	for i := range tanks {
		tanks[i] = fmt.Sprintf("(%d, 'T%[1]d', 'GRE-25', %d)", i+1, enough)
	}
	err := db.Exec(ctx, fmt.Sprintf(`
		CREATE TABLE tanks (id integer PRIMARY KEY, code varchar(20), lot varchar(20), litres decimal(14,3));
		CREATE TABLE jobs (id integer PRIMARY KEY, task varchar(20), from_tank integer, to_tank integer,
			litres decimal(14,3), done_at %s, done_by varchar(40));
		INSERT INTO tanks VALUES %s;
		%s`, moment, strings.Join(tanks, ","), identity))
	if err == nil {
		_, err = db.DB.ExecContext(ctx, fmt.Sprintf(procedure, job))
	}
	return err
}

// do does the jobs from first to last.
func (w workload) do(ctx context.Context, db *servers.Database, first, last int) error {
	_, err := db.DB.ExecContext(ctx, fmt.Sprintf("CALL do_jobs(%d, %d)", first, last))
	return err
}

// write does all the jobs.
func (w workload) write(ctx context.Context, db *servers.Database) error {
	if err := w.do(ctx, db, 1, w.jobs); err != nil || db.Engine.Name != "postgres" {
		return err
	}
	// Otherwise autovacuum or a checkpoint would fall into some reader's time.
	return db.Exec(ctx, "VACUUM ANALYZE; CHECKPOINT")
}
