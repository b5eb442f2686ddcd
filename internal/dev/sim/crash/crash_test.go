package crash

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

var (
	seeds = flag.Uint64("seeds", 200, "how many seeds to run")
	seed  = flag.Uint64("seed", 0, "replay only this seed, and print all that happens in it")
)

// replays is how often a seed is replayed. The seed fixes the work, each latency and
// each fault, but not which of several ready cases a select takes.
const replays = 100

func TestNothingIsLostOrDoubled(t *testing.T) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // A paused projection would report its progress.
	if *seed != 0 {
		for i := 0; i < replays && !t.Failed(); i++ {
			if w := simulate(t, *seed); len(w.violations) > 0 {
				t.Errorf("replay %d:\n%s", i+1, strings.Join(w.journal, "\n"))
			}
		}
		return
	}
	var mu sync.Mutex
	total := map[string]int{}
	t.Run("seeds", func(t *testing.T) {
		workers := uint64(runtime.GOMAXPROCS(0))
		for first := range workers {
			t.Run(fmt.Sprint("from ", first+1), func(t *testing.T) {
				t.Parallel()
				for seed := first + 1; seed <= *seeds; seed += workers {
					w := simulate(t, seed)
					if len(w.violations) > 0 {
						t.Errorf("%s\nreplay it with: go test ./internal/dev/sim/crash -seed %d", w.violations[0], seed)
					}
					mu.Lock()
					for kind, n := range w.counts {
						total[kind] += n
					}
					mu.Unlock()
				}
			})
		}
	})
	for _, kind := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%8d  %s", total[kind], kind)
	}
	for _, kind := range expected {
		if total[kind] == 0 && *seeds >= 100 {
			t.Errorf("no seed had this: %s", kind)
		}
	}
}

// What a run counts.
const (
	crashed      = "fault: a process crashed"
	signalled    = "fault: a process was told to stop"
	paused       = "fault: a process was paused"
	refused      = "fault: the log refused a call"
	unanswered   = "fault: the log did a call, and its answer was lost"
	landedLate   = "fault: a commit landed after its writer had given up"
	repeated     = "fault: a request was stored twice"
	broken       = "fault: the source failed"
	redelivered  = "transactions delivered again"
	fenced       = "commits of a displaced writer"
	stoodIn      = "commands that were the writer"
	tookOver     = "standbys that took over"
	acknowledged = "approvals acknowledged"
	reversals    = "reversals"
	events       = "events"
)

var expected = []string{
	crashed, signalled, paused, refused, unanswered, landedLate, repeated, broken,
	redelivered, fenced, stoodIn, tookOver, acknowledged, reversals,
}

func simulate(t *testing.T, seed uint64) (w *world) {
	defer func() {
		if failure := recover(); failure != nil { // A goroutine is stuck for good.
			t.Fatalf("seed %d: %v", seed, failure)
		}
	}()
	synctest.Test(t, func(t *testing.T) {
		w = newWorld(t, seed)
		w.suffer(t.Context())
		if err := w.judge(t.Context()); err != nil {
			w.violated("%v", err)
		}
	})
	return w
}
