package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/cellarledger/cellarledger/bench/internal/process"
)

var (
	size    = flag.Float64("size", 1, "the size of the cellar, as a `share` of 70,000 vessels and 5 million postings")
	folder  = flag.String("folder", "", "keep the ledgers in this `folder`, and use those that are there")
	prepare = flag.Bool("prepare", false, "only make the ledgers, in -folder")
)

func main() {
	flag.Parse()
	if flag.NArg() > 0 || !(*size >= 0.01) || *prepare && *folder == "" {
		fmt.Fprintln(os.Stderr, "There are no arguments, -size is at least 0.01, and -prepare needs -folder.")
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

func run(ctx context.Context) (err error) {
	root := *folder
	if root == "" {
		if root, err = os.MkdirTemp("", "cellar-answers-"); err != nil {
			return err
		}
		defer os.RemoveAll(root)
	}
	if root, err = filepath.Abs(root); err != nil {
		return err
	}
	progress("building cellar")
	program, err := process.Build(ctx, root)
	if err != nil {
		return err
	}
	large, err := openSite(ctx, program, root, *size)
	if err != nil {
		return err
	}
	tenth, err := openSite(ctx, program, root, *size/10)
	if err != nil || *prepare {
		return err
	}
	return measure(ctx, large, tenth)
}

func measure(ctx context.Context, large, tenth *site) error {
	builds, err := large.buildIndexes(ctx)
	if err != nil {
		return err
	}
	if _, err := tenth.buildIndexes(ctx); err != nil {
		return err
	}
	whole, err := wholeCellar(ctx, large)
	if err != nil {
		return err
	}
	one, err := oneVessel(ctx, large, tenth)
	if err != nil {
		return err
	}
	aboutLarge, errLarge := large.about(ctx)
	aboutTenth, errTenth := tenth.about(ctx)
	if err := errors.Join(errLarge, errTenth); err != nil {
		return err
	}
	fmt.Printf("%s, beside %s.\n\n", aboutLarge, aboutTenth)
	return printTable(os.Stdout, slices.Concat(builds, whole, one))
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "… "+format+"\n", args...) }
