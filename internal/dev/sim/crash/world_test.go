package crash

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/dev/sim/memlog"
	"github.com/cellarledger/cellarledger/internal/dev/sim/vintage"
	"github.com/cellarledger/cellarledger/ledger"
)

// world is one seed's app, log and luck.
type world struct {
	seed     uint64
	config   *config.Config
	log      *memlog.Log
	database *database
	// odds holds the chance of each fault at a step. Each seed does without some, so
	// that the others get far.
	odds  map[string]float64
	began time.Time
	// calm is when the app ends its work, and the faults end too.
	calm time.Time

	mu                  sync.Mutex
	approvals           vintage.Approvals
	counts              map[string]int
	journal, violations []string
}

func newWorld(t *testing.T, seed uint64) *world {
	time.Sleep(time.Until(cellar.Opened.AddDate(1, 0, 0))) // People approve after the vintage's dates.
	w := &world{seed: seed, log: memlog.New(), began: time.Now(), odds: map[string]float64{}, approvals: vintage.Approvals{}, counts: map[string]int{}}
	random := w.random("world")
	shape, manner := app.Shapes[random.IntN(len(app.Shapes))], app.Manners[random.IntN(len(app.Manners))]

	var err error
	if w.config, err = config.Parse("cellar.yaml", []byte(strings.ReplaceAll(string(shape.Mapping()), "${CELLAR_SOURCE}", "postgres://simulated/cellar"))); err != nil {
		t.Fatal(err)
	}
	w.config.DataDir = os.DevNull // Each process then has a projection to itself.
	w.config.Source.CompareEvery = 30 * time.Second
	if manner == app.Typed {
		w.config.Mapping.Pairing.Window = 20 * time.Minute
	}
	w.database = newDatabase(random, shape, vintage.New(cellar.Options{Seed: seed, Tanks: 4, Barrels: 6}, shape, manner))
	w.calm = w.database.released[len(w.database.released)-1]
	for _, fault := range []string{crashed, signalled, paused, refused, landedLate, repeated, broken} {
		w.odds[fault] = []float64{0, 0.002, 0.01}[random.IntN(3)]
	}
	w.note("%s, %s, %v", shape, manner, w.odds)
	return w
}

// random returns a seeded source for one use, so that no use disturbs another's numbers.
func (w *world) random(use string) *rand.Rand {
	name := fnv.New64()
	fmt.Fprint(name, use)
	return rand.New(rand.NewPCG(w.seed, name.Sum64()))
}

// suffer runs bridges and people until the app has done its work.
func (w *world) suffer(ctx context.Context) {
	running, stop := context.WithDeadline(ctx, w.calm)
	defer stop()
	var all sync.WaitGroup
	random := w.random("cast")
	all.Go(func() { w.keepRunning(running, "bridge", bridge.Options{}, 0, 2*time.Second) })
	if random.IntN(2) == 0 {
		all.Go(func() { w.keepRunning(running, "rival", bridge.Options{}, 10*time.Second, 20*time.Second) })
	}
	if random.IntN(2) == 0 {
		all.Go(func() { w.keepRunning(running, "standby", bridge.Options{Standby: true}, time.Second, time.Second) })
	}
	// Both approve the same samples.
	for _, person := range []string{"mara", "theo"} {
		all.Go(func() { w.approve(running, person) })
	}
	all.Wait()
}

// judge lets a last bridge catch up, and compares its ledger with that of a bridge that was never disturbed.
func (w *world) judge(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	disturbed, err := w.catchUp(ctx)
	if err != nil {
		return err
	}
	w.counts[events], w.counts[acknowledged] = len(disturbed), w.approvals.Acknowledged()
	for _, e := range disturbed {
		if e.Kind == ledger.KindReversal {
			w.counts[reversals]++
		}
	}
	// This finds a translator whose memory has parted from the events.
	p := w.start(ctx, "verify")
	if found, err := bridge.Compare(p.ctx, p.config, p.options(bridge.Options{})); err != nil || len(found.Differences) > 0 || found.Lag > 0 {
		return errors.Join(err, fmt.Errorf("the ledger does not match the source: %+v", found))
	}

	opened, err := strconv.Atoi(disturbed[0].Evidence.Position)
	if err != nil {
		return err
	}
	twin := &world{config: w.config, log: memlog.New(), database: w.database.copy(opened), began: w.began, counts: map[string]int{}}
	calm, err := twin.catchUp(ctx)
	if err != nil {
		return fmt.Errorf("undisturbed: %w", err)
	}
	return errors.Join(vintage.Same(disturbed, calm), w.approvals.Booked(disturbed))
}

func (w *world) catchUp(ctx context.Context) ([]ledger.Event, error) {
	p := w.start(ctx, "last bridge")
	if err := errors.Join(bridge.Run(p.ctx, p.config, p.options(bridge.Options{Once: true})), ctx.Err()); err != nil {
		return nil, fmt.Errorf("the last bridge: %w", err)
	}
	return vintage.Read(ctx, w.log)
}

func (w *world) note(format string, args ...any) string {
	line := fmt.Sprintf("%9.3f %s", time.Since(w.began).Seconds(), fmt.Sprintf(format, args...))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.journal = append(w.journal, line)
	return line
}

func (w *world) count(kind string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counts[kind]++
}

func (w *world) violated(format string, args ...any) {
	line := w.note("WRONG: "+format, args...)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.violations = append(w.violations, line)
}
