package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

// largeCounts opens a ledger from a file, and then loads a stock-take that differs in each vessel.
func largeCounts(ctx context.Context, folder string) ([]row, error) {
	s, err := newSite(folder, "site: hillside\n")
	if err != nil {
		return nil, err
	}
	opening, err := load(ctx, s, "opening", scaled(70_000), 220)
	if err != nil {
		return nil, err
	}
	count, err := load(ctx, s, "count", scaled(70_000), 200)
	return []row{opening, count}, err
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
	from := fmt.Sprintf("%.1f s of CPU in %.1f s", loaded.CPU.Seconds(), loaded.Wall.Seconds())
	return row{fmt.Sprintf("`%s` of %d vessels, peak memory", command, vessels), float64(loaded.PeakBytes) / 1e6, 300, "MB", from}, err
}
