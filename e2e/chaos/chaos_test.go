//go:build linux

package chaos

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
)

var (
	full = flag.Bool("full", false, "run the whole campaign, on every pair")
	seed = flag.Uint64("seed", 1, "the seed of the cellar's work, and of the faults' order and timing")
	only = flag.String("fault", "", "inject only the faults whose name has this `text`")
)

func TestMain(m *testing.M) { servertest.Main(m) }

// logs is a set of kinds of log.
type logs int

const (
	embedded logs = 1 << iota
	kafka         // one broker
	cluster       // three
	brokers  = kafka | cluster
	anyLog   = embedded | brokers
)

// pair is a database with a log, and the app that writes to it.
type pair struct {
	engine string
	log    logs
	shape  app.Shape
	manner app.Manner
}

func (p pair) String() string {
	return p.engine + "-" + map[logs]string{embedded: "embedded", kafka: "kafka", cluster: "cluster"}[p.log]
}

// The short form runs the first two.
var pairs = []pair{
	{"postgres", kafka, app.Tanks, app.Autocommit},
	{"mariadb", embedded, app.Contents, app.Transactions},
	{"postgres", cluster, app.Batches, app.Transactions},
	{"mysql", kafka, app.Tanks, app.Transactions},
	{"mariadb", kafka, app.Occupancy, app.Transactions},
	{"mysql", embedded, app.Batches, app.Autocommit},
	{"postgres", embedded, app.Occupancy, app.Autocommit},
}

// A fault begins while the bridge is at work, and has been put right when it returns.
type fault struct {
	name string
	on   logs
	// short and full say how often each pair gets it.
	short, full int
	inject      func(*rig)
}

var faults = []fault{
	{"kill the bridge", anyLog, 2, 30, (*rig).killBridge},
	{"kill the bridge, and again as it starts", anyLog, 2, 30, (*rig).killBridgeTwice},
	{"stop the bridge with a signal", anyLog, 1, 8, (*rig).stopBridge},
	{"pause the bridge", anyLog, 1, 14, (*rig).pauseBridge},
	{"start a second bridge", anyLog, 1, 10, (*rig).takeOver},
	{"pause the bridge, and start a second", anyLog, 1, 8, (*rig).takeOverFromPaused},
	{"kill the bridge under a standby", anyLog, 0, 1, (*rig).killUnderStandby},
	{"pause the bridge under a standby", anyLog, 0, 1, (*rig).pauseUnderStandby},
	{"kill the database", anyLog, 1, 3, (*rig).killDatabase},
	{"cut the database's connections", anyLog, 1, 12, func(r *rig) { r.cut(r.toDatabase) }},
	{"delay the database's connections", anyLog, 1, 10, func(r *rig) { r.delay(r.toDatabase) }},
	{"break off the database's answers", anyLog, 1, 10, func(r *rig) { r.breakOff(r.toDatabase) }},
	{"silence the database's connections", anyLog, 0, 1, func(r *rig) { r.silence(r.toDatabase) }},
	{"cut the brokers' connections", brokers, 1, 10, func(r *rig) { r.cut(r.toBrokers) }},
	{"delay the brokers' connections", brokers, 1, 8, func(r *rig) { r.delay(r.toBrokers) }},
	{"lose the brokers' answers", brokers, 1, 10, func(r *rig) { r.loseAnswers(r.toBrokers) }},
	{"silence the brokers' connections", brokers, 0, 1, func(r *rig) { r.silence(r.toBrokers) }},
	{"cut all connections", brokers, 0, 4, func(r *rig) { r.cut(slices.Concat(r.toDatabase, r.toBrokers)) }},
	{"kill the only broker", kafka, 0, 2, func(r *rig) { r.restartBroker((*servers.Kafka).Kill) }},
	{"stop the only broker", kafka, 0, 1, func(r *rig) { r.restartBroker((*servers.Kafka).Stop) }},
	{"fill the broker's disk", kafka, 0, 1, (*rig).fillBrokerDisk},
	{"kill a broker of three", cluster, 0, 4, (*rig).loseBroker},
	{"use up the producer epochs", cluster, 0, 1, (*rig).useUpEpochs},
	{"fill the ledger's disk", embedded, 1, 8, (*rig).fillLedgerDisk},
}

func TestChaos(t *testing.T) {
	total, chosen, began := &tally{}, pairs[:2], time.Now()
	if *full {
		chosen = pairs
	}
	t.Cleanup(func() { t.Logf("seed %d, %s:\n%s", *seed, time.Since(began).Round(time.Second), total) })
	for _, p := range chosen {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, p, total)
			r.open()
			finish := r.startWork()
			r.awaitRecovery()
			for _, f := range r.plan() {
				r.linger(100 * time.Millisecond)
				r.note("fault: %s", f.name)
				f.inject(r)
				r.awaitRecovery()
				r.count(f.name)
			}
			finish()
			r.judge()
		})
	}
}

// random returns one of a pair's seeded sources.
func (p pair) random(use string) *rand.Rand {
	name := fnv.New64()
	fmt.Fprint(name, p, use)
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

// plan returns the pair's faults in a seeded order.
func (r *rig) plan() (plan []fault) {
	for _, f := range faults {
		times := f.short
		if *full {
			times = f.full
		}
		if f.on&r.log != 0 && strings.Contains(f.name, *only) {
			plan = append(plan, slices.Repeat([]fault{f}, times)...)
		}
	}
	r.random.Shuffle(len(plan), func(i, j int) { plan[i], plan[j] = plan[j], plan[i] })
	return plan
}

// tally counts faults by kind.
type tally struct {
	mu     sync.Mutex
	byKind map[string]int
	all    int
}

func (t *tally) add(kind string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKind == nil {
		t.byKind = map[string]int{}
	}
	t.byKind[kind]++
	t.all++
}

func (t *tally) String() string {
	var text strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(t.byKind)) {
		fmt.Fprintf(&text, "%5d  %s\n", t.byKind[kind], kind)
	}
	return text.String() + fmt.Sprintf("%5d  in all", t.all)
}
