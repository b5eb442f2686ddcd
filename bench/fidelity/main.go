package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/dev/sim/score"
)

var (
	shape   = flag.String("shape", "", "only this `shape`: tanks, batches, contents or occupancy")
	manner  = flag.String("manner", "", "only this `manner`: transactions, autocommit, polled, typed or typed-window")
	logging = flag.String("logging", "", "only this `percentage` of the work logged: 100, 70 or 0")
	seed    = flag.Uint64("seed", 1001, "the first seed; tune on those below 100, and leave these for the figures")
	seeds   = flag.Uint64("seeds", 3, "how many seeds to run")
	window  = flag.Duration("window", score.TypedWindow, "the pairing window of typed-window")
	cells   = flag.Bool("cells", false, "also print a row for each shape, manner and share")
	list    = flag.String("list", "", "list the faults under these `measures`, such as found,false-movements, or all")
	explain = flag.Int("explain", 0, "show truth, commits and events for the first `n` faults listed of each run")
)

// A run is one trial, and what came of it.
type run struct {
	score.Trial
	ledger, baseline score.Tally
	faults           bytes.Buffer
}

func main() {
	flag.Parse()
	runs := plan()
	if len(runs) == 0 || flag.NArg() > 0 || !validList() {
		fmt.Fprintf(os.Stderr, "Nothing matches these arguments. The measures are %s.\n", strings.Join(measureNames(), ", "))
		flag.Usage()
		os.Exit(2)
	}

	debug.SetGCPercent(400) // A run makes much garbage and keeps little.
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range runs {
		group.Go(r.execute)
	}
	if err := group.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}

	for _, r := range runs {
		fmt.Print(&r.faults)
	}
	if *cells {
		printCells(os.Stdout, runs)
	}
	if !printTargets(os.Stdout, runs) {
		os.Exit(1)
	}
}

// writings are the ways in which a cellar's work reaches the bridge.
func writings() []score.Trial {
	return []score.Trial{
		{Manner: app.Transactions},
		{Manner: app.Autocommit},
		{Manner: app.Transactions, Poll: time.Minute},
		{Manner: app.Typed},
		{Manner: app.Typed, Window: *window},
	}
}

// plan lists the runs that the flags ask for, with a cell's seeds side by side.
func plan() (runs []*run) {
	wanted := func(flag *string, value string) bool { return *flag == "" || *flag == value }
	for _, s := range app.Shapes {
		for _, trial := range writings() {
			for _, percent := range []int{100, 70, 0} {
				if !wanted(shape, string(s)) || !wanted(manner, trial.Writing()) || !wanted(logging, strconv.Itoa(percent)) {
					continue
				}
				trial.Days, trial.Shape, trial.Logging = 365, s, float64(percent)/100
				for n := range *seeds {
					trial.Cellar = cellar.Options{Seed: *seed + n, Tanks: 30, Barrels: 300}
					runs = append(runs, &run{Trial: trial})
				}
			}
		}
	}
	return runs
}

func (r *run) execute() error {
	result, err := score.Run(r.Trial)
	r.ledger, r.baseline = result.Ledger, result.Baseline
	explained := 0
	for _, fault := range result.Faults {
		switch {
		case *list != "all" && !slices.Contains(strings.Split(*list, ","), fault.Measure.String()):
		case explained < *explain:
			explained++
			fault.Explain(&r.faults)
		default:
			fmt.Fprintln(&r.faults, fault)
		}
	}
	return err
}

func measureNames() (names []string) {
	for measure := range len(score.Tally{}) {
		names = append(names, score.Measure(measure).String())
	}
	return names
}

func validList() bool {
	unknown := func(name string) bool { return !slices.Contains(measureNames(), name) }
	return *list == "" || *list == "all" || !slices.ContainsFunc(strings.Split(*list, ","), unknown)
}
