package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const appConfig = `site: hillside
timezone: UTC
opening_at: %s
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

// appDips leaves 30,000 of 70,000 barrels short, and a quarter of those empty, which the bridge takes for bottlings.
const appDips = "UPDATE tanks SET litres = CASE id % 4 WHEN 0 THEN 0 ELSE 200 - id % 30 END WHERE id > (SELECT count(*) * 4 / 7 FROM tanks)"

// liveSite opens a ledger beside an app, fills its queue, and then visits the pages.
func liveSite(ctx context.Context, folder string) (rows []row, err error) {
	vessels := scaled(70_000)
	progress("an app with %d vessels", vessels)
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
	s, err := newSite(folder, fmt.Sprintf(appConfig, time.Now().AddDate(0, 0, -7).Format(time.DateOnly), db.URL))
	if err != nil {
		return nil, err
	}
	for _, change := range []string{fmt.Sprintf(appTables, vessels), appDips} {
		if err := db.Exec(ctx, change); err != nil {
			return nil, err
		}
		if _, err := s.ask(ctx, "run", "--once"); err != nil {
			return nil, err
		}
	}
	if _, err := s.ask(ctx, "composition", "B1"); err != nil { // This builds the indexes.
		return nil, err
	}
	return livePages(ctx, s, db, vessels/2)
}
