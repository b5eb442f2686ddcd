package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cellarledger/cellarledger/bench/internal/process"
)

var (
	size    = flag.Float64("size", 1, "the size, as a `share` of 20,000 adjusts and 70,000 vessels")
	parts   = flag.String("parts", "queue,counts,pages", "what to measure")
	program = flag.String("cellar", "", "time this `program`, and do not build one")
)

var measurements = map[string]func(ctx context.Context, folder string) ([]row, error){"queue": longQueue, "counts": largeCounts, "pages": liveSite}

func main() {
	flag.Parse()
	sound := flag.NArg() == 0 && *size >= 0.01
	for part := range strings.SplitSeq(*parts, ",") {
		sound = sound && measurements[part] != nil
	}
	if !sound {
		fmt.Fprintln(os.Stderr, "There are no arguments, -size is at least 0.01, and -parts are queue, counts and pages.")
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	root, err := os.MkdirTemp("", "cellar-desk-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if *program == "" {
		progress("building cellar")
		if *program, err = process.Build(ctx, root); err != nil {
			return err
		}
	}
	var all []row
	for part := range strings.SplitSeq(*parts, ",") {
		rows, err := measurements[part](ctx, filepath.Join(root, "site-"+part))
		if err != nil {
			return err
		}
		all = append(all, rows...)
	}
	return printTable(os.Stdout, all)
}

func scaled(n int) int { return int(float64(n) * *size) }

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "… "+format+"\n", args...) }
