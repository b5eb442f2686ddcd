package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const appConfig = `site: hillside
timezone: UTC
source: {url: %q}
vessels: [{table: tanks, name: code}]
volumes: [{table: tanks, vessel: id, lot: lot, volume: litres}]
operations: [{table: jobs, kind: task, from: from_tank, to: to_tank, volume: litres, time: done_at}]
`

const appTables = `
	CREATE TABLE tanks (id integer PRIMARY KEY, code text, lot text, litres numeric);
	CREATE TABLE jobs (id integer PRIMARY KEY, task text, from_tank integer, to_tank integer, litres numeric, done_at timestamptz);
	ALTER TABLE tanks REPLICA IDENTITY FULL;
	ALTER TABLE jobs REPLICA IDENTITY FULL;
	INSERT INTO tanks SELECT n, 'B' || n, 'LOT-' || n / 50, 220 FROM generate_series(1, %d) n`

// largeCellar opens a ledger beside an app, loads two counts of all its vessels, and then
// visits the pages. The second count leaves an unexplained adjust in each vessel.
func largeCellar(ctx context.Context, folder string) (rows []row, err error) {
	vessels := scaled(70_000)
	progress("a cellar of %d vessels", vessels)
	server, err := servers.StartDatabase(ctx, servers.Engine{Name: "postgres"})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := server.NewDatabase(ctx)
	if err != nil {
		return nil, err
	}
	defer db.DB.Close()
	s, err := newSite(folder, fmt.Sprintf(appConfig, db.URL))
	if err := errors.Join(err, db.Exec(ctx, fmt.Sprintf(appTables, vessels))); err != nil {
		return nil, err
	}
	if _, err := s.ask(ctx, "run", "--once"); err != nil {
		return nil, err
	}
	for _, count := range []struct {
		command string
		litres  int
	}{{"opening", 220}, {"count", 200}} {
		r, err := load(ctx, s, count.command, vessels, count.litres)
		if err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	pages, err := livePages(ctx, s, db, vessels)
	return append(rows, pages...), err
}

// load books a file that has the same litres for each vessel.
func load(ctx context.Context, s site, command string, vessels, litres int) (row, error) {
	progress("cellar %s", command)
	file := []byte("vessel,lot,litres\n")
	for n := 1; n <= vessels; n++ {
		file = fmt.Appendf(file, "B%d,LOT-%d,%d\n", n, n/50, litres)
	}
	path := s.file(command + ".csv")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		return row{}, err
	}
	loaded, err := s.ask(ctx, command, path, "--at", time.Now().UTC().Format(time.RFC3339Nano), "--by", "mara")
	if err != nil {
		return row{}, err
	}
	book, err := s.ask(ctx, "sql", "--csv", "SELECT CAST(round(sum(signed_volume_l_20c)) AS integer) AS litres FROM cellar_movements")
	if want := fmt.Sprintf("litres\n%d\n", vessels*litres); err == nil && string(book.printed) != want {
		err = fmt.Errorf("after cellar %s the book has %q, and not %q", command, book.printed, want)
	}
	from := fmt.Sprintf("%.1f s of CPU in %.1f s", loaded.cpu.Seconds(), loaded.wall.Seconds())
	return row{fmt.Sprintf("`%s` of %d vessels, peak memory", command, vessels), float64(loaded.peakBytes) / 1e6, 300, "MB", from}, err
}
