package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// otherTables stand beside the two that have the wine, each with more rows than init reads.
	otherTables = 398
	otherTable  = `CREATE TABLE register_%d (id integer PRIMARY KEY, name text, quantity numeric, other_id integer, created_at timestamp);
		INSERT INTO register_%[1]d SELECT n, 'entry ' || n, n %% 97, n %% 50, '2025-01-01' FROM generate_series(1, 2500) n;`

	// oldApp fills each tank, and then pumps wine round, with a job every two minutes until today.
	oldApp = `DROP TABLE jobs, tanks;
		CREATE TABLE tanks (id integer PRIMARY KEY, name text, capacity_l integer, litres integer);
		CREATE TABLE movements (id integer PRIMARY KEY, kind text, from_tank integer, to_tank integer, litres integer, done_at timestamp);
		INSERT INTO movements SELECT n, 'receive', NULL, n, 5000, now() - (%[2]d - n) * interval '2 minutes' FROM generate_series(1, %[1]d) n;
		INSERT INTO movements SELECT n, 'transfer', n %% %[1]d + 1, (n + 1) %% %[1]d + 1, 10 + n %% 7, now() - (%[2]d - n) * interval '2 minutes'
			FROM generate_series(%[1]d + 1, %[2]d) n;
		INSERT INTO tanks SELECT tank, 'T' || tank, 6000, sum(litres)
			FROM (SELECT to_tank AS tank, litres FROM movements UNION ALL SELECT from_tank, -litres FROM movements) legs WHERE tank > 0 GROUP BY tank;
		ANALYZE`
)

// pastPart drafts a mapping for an app of 400 tables, and books its old log: a tenth of the rows, and then all.
func pastPart(ctx context.Context, r *rig) ([]target, error) {
	var drafted, booked [2]process.Cost
	table := [][]string{{"LOG ROWS", "INIT S", "INIT MB", "FIRST RUN S", "FIRST RUN MB"}}
	for i, rows := range []int{r.rows / 10, r.rows} {
		err := r.stage(ctx, postgres, nil, workload{vessels: 2}, func(s *scene) (err error) {
			drafted[i], booked[i], err = s.fromURLToPast(ctx, rows)
			return err
		})
		if err != nil {
			return nil, err
		}
		row := []string{fmt.Sprint(rows)}
		for _, c := range []process.Cost{drafted[i], booked[i]} {
			row = append(row, shown("%.1f", c.Wall.Seconds()), shown("%.0f", ratio(c.PeakBytes, megabyte)))
		}
		table = append(table, row)
	}
	printTable(os.Stdout, "From a URL to a ledger with its past", table)
	return []target{
		atMost("seconds for init on 400 tables", ratio(drafted[1].Wall, time.Second), 30),
		atMost("memory of init, for ten times the old log", ratio(drafted[1].PeakBytes, drafted[0].PeakBytes), 1.5),
		atMost("memory of the first run, for ten times the old log", ratio(booked[1].PeakBytes, booked[0].PeakBytes), 1.5),
	}, nil
}

func (s *scene) fromURLToPast(ctx context.Context, rows int) (drafted, booked process.Cost, err error) {
	var script strings.Builder
	for n := range otherTables {
		fmt.Fprintf(&script, otherTable+"\n", n)
	}
	fmt.Fprintf(&script, oldApp, s.vessels, rows)
	if _, err := s.db.DB.ExecContext(ctx, script.String()); err != nil {
		return drafted, booked, err
	}
	folder := filepath.Join(s.folder, s.newName())
	config := filepath.Join(folder, "cellar.yaml")
	cellar := func(args ...string) (process.Cost, error) {
		cmd := exec.CommandContext(ctx, s.cellar, append(args, "--config", config)...)
		cmd.Env = append(os.Environ(), "CELLAR_SOURCE="+s.db.URL)
		return process.Measure(cmd)
	}
	if drafted, err = cellar("init"); err != nil {
		return drafted, booked, err
	}
	if err := acceptHistory(config); err != nil {
		return drafted, booked, err
	}
	if booked, err = cellar("run", "--once"); err != nil {
		return drafted, booked, err
	}
	return drafted, booked, checkPast(ctx, fileEvents(filepath.Join(folder, "cellar-data", "ledger.db")), rows)
}

func acceptHistory(config string) error {
	text, err := os.ReadFile(config)
	if err != nil {
		return err
	}
	return os.WriteFile(config, []byte(strings.Replace(string(text), "# history_since", "history_since", 1)), 0o600)
}

// checkPast fails unless each old row has become one movement, and nothing is adjusted.
func checkPast(ctx context.Context, output events, rows int) error {
	kinds := map[ledger.Kind]int{}
	err := output(ctx, func(e *ledger.Event) error {
		kinds[e.Kind]++
		return nil
	})
	if err == nil && (kinds[ledger.KindReceive]+kinds[ledger.KindTransfer] != rows || kinds[ledger.KindAdjust] > 0) {
		return fmt.Errorf("%d old rows gave the events %v", rows, kinds)
	}
	return err
}
