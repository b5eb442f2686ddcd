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
	"time"
)

func main() {
	var size sizes
	names := flag.String("parts", "postgres,mysql,growth,live,huge,past", "which parts to run")
	flag.IntVar(&size.transactions, "transactions", 200_000, "the transactions of a backlog")
	flag.IntVar(&size.vessels, "vessels", 2000, "the vessels; the huge transaction has ten times as many")
	flag.IntVar(&size.rows, "rows", 1_000_000, "the changed rows of the huge transaction, and those of an old log")
	flag.IntVar(&size.seconds, "seconds", 6, "how long the app works at a steady pace, in each repeat")
	flag.IntVar(&size.repeats, "repeats", 3, "how often each figure is taken")
	program := flag.String("cellar", "", "the `program` to measure, in place of a fresh build")
	flag.Parse()

	chosen := strings.Split(*names, ",")
	if err := checkUsage(chosen, size); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *program, chosen, size)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func checkUsage(chosen []string, size sizes) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("%q is no flag", flag.Arg(0))
	}
	if min(size.transactions, size.rows, size.seconds, size.repeats) < 1 || size.vessels < 2 {
		return errors.New("the sizes must be positive, with two vessels at least")
	}
	for _, name := range chosen {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q: choose from postgres, mysql, growth, live, huge and past", name)
		}
	}
	return nil
}

func run(ctx context.Context, program string, chosen []string, size sizes) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("peak memory is read from /proc, so this runs on Linux only")
	}
	rig, err := newRig(ctx, program, size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.close()) }()

	fmt.Printf("%d cores, shared by the source, the broker, the reader and the consumer; medians of %d\n", runtime.NumCPU(), size.repeats)
	var all []target
	for _, name := range chosen {
		began := time.Now()
		targets, failure := parts[name](ctx, rig)
		all = append(all, targets...)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("part %s: %w", name, failure))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		progress("part %s took %s", name, time.Since(began).Round(time.Second))
	}
	if missed := printTargets(os.Stdout, all); missed > 0 {
		err = errors.Join(err, fmt.Errorf("targets missed: %d", missed))
	}
	return err
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, "… "+format+"\n", args...) }
