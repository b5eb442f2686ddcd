package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
)

func main() {
	parts := flag.String("parts", "backlog,huge", "which parts to run")
	transactions := flag.Int("transactions", 200_000, "the transactions of the backlog")
	rows := flag.Int("rows", 1_000_000, "the changed rows of the huge transaction")
	vessels := flag.Int("vessels", 2000, "the vessels of the backlog; the huge transaction has ten times as many")
	program := flag.String("cellar", "", "the `program` to measure, in place of a fresh build")
	flag.Parse()

	trials, err := choose(strings.Split(*parts, ","), sizes{*transactions, *rows, *vessels})
	if err == nil && flag.NArg() > 0 {
		err = fmt.Errorf("%q is no flag", flag.Arg(0))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, *program, trials)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, program string, trials []trial) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("peak memory is read from /proc, so this runs on Linux only")
	}
	rig, err := newRig(ctx, program)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.close()) }()

	fmt.Printf("%d cores, shared by the source, the broker and the reader\n", runtime.NumCPU())
	missed := 0
	for _, t := range trials {
		outcome, err := t.run(ctx, rig)
		if err != nil {
			return fmt.Errorf("%s on %s: %w", t.workload, t.engine, err)
		}
		missed += outcome.print(os.Stdout)
	}
	if missed > 0 {
		return fmt.Errorf("limits missed: %d", missed)
	}
	return nil
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "… "+format+"\n", args...) }
