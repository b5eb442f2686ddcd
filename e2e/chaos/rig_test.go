//go:build linux

package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sites "github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"

	"github.com/cellarledger/cellarledger/e2e/internal/built"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/dev/sim/vintage"
	"github.com/cellarledger/cellarledger/sink"
)

// patience is how long anything may take before it counts as hanging.
const patience = 4 * time.Minute

// rig is one pair's servers, with the site that suffers and its twin.
type rig struct {
	pair
	t            *testing.T
	random       *rand.Rand
	tally, total *tally
	// journal holds each fault and all that the processes said, for when the test fails.
	journal journal

	program               string
	server                *servers.Server
	db                    *servers.Database
	brokers               []*servers.Kafka
	toDatabase, toBrokers network
	// disk holds the embedded log or the only broker's data. It is nil if none can be mounted.
	disk       *disk
	site, twin site
	bridge     *process

	script    *vintage.Script
	approvals vintage.Approvals
	consumer  consumer
	export    export
	// appTurn is held during each of the app's commits, and deskTurn from a proposal to its approval.
	appTurn, deskTurn sync.Mutex

	// clockFile sets Postgres's clock, and sessionAhead that of the app's commits on MySQL.
	clockFile    string
	sessionAhead atomic.Int64
	// jumped and damaged count those faults, whose kinds come in turn.
	jumped, damaged int
}

// site is a cellar.yaml, and the test's own way to its log, which no proxy disturbs.
type site struct {
	config, logName string
	log             sink.Log
}

func newRig(t *testing.T, p pair, total *tally) *rig {
	r := &rig{pair: p, t: t, random: p.random("faults"), tally: &tally{}, total: total, approvals: vintage.Approvals{}}
	r.consumer.stock = stock{}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("with -seed %d; the journal ends:\n%s", *seed, r.journal.tail(60))
		}
	})
	var err error
	r.program, err = built.Path()
	must(t, err)
	folder := t.TempDir()
	url := r.startSource(folder)
	if *full && p.traits&cluster == 0 { // An interrupted `make test` must leave no mount behind.
		r.disk = mountDisk(t, filepath.Join(folder, "disk"))
	}
	data, proxied, direct := "data_dir: disk/cellar-data\n", "", ""
	if p.traits&brokers != 0 {
		data = "data_dir: cellar-data\n"
		proxied, direct = r.startBrokers(filepath.Join(folder, "disk", "kafka"))
	}
	r.site = r.newSite(folder, "hillside", url, data+proxied, data+direct)
	if p.traits&twinned != 0 {
		r.twin = r.newSite(t.TempDir(), "twin", r.db.URL, "", "")
	}
	return r
}

// startSource makes the app's database, and returns the bridge's way to it or to its export.
func (r *rig) startSource(folder string) (url string) {
	var err error
	if r.traits&served == 0 {
		if testing.Short() {
			r.t.Skip("takes too long for -short")
		}
		r.db, err = servers.OpenSQLite(filepath.Join(folder, "app.db"), "journal_mode(wal)", "synchronous(off)")
		must(r.t, err)
		r.t.Cleanup(func() { r.db.DB.Close() })
		if r.traits&file == 0 {
			return r.db.URL
		}
		r.export.path = filepath.Join(folder, "stock.csv")
		return "file:stock.csv"
	}
	r.server = servertest.Prepare(r.t, servers.Engine{Name: r.engine})
	if r.engine == "postgres" && r.traits&restless != 0 {
		r.clockFile = fakeClock(r.t, r.server)
	}
	must(r.t, r.server.Start(r.t.Context()))
	r.db, err = r.server.NewDatabase(r.t.Context())
	must(r.t, err)
	r.t.Cleanup(func() { r.db.DB.Close() })
	listen, err := servers.FreeAddress()
	must(r.t, err)
	r.toDatabase = network{r.newProxy(listen, r.server.Addr)}
	return strings.Replace(r.db.URL, r.server.Addr, listen, 1)
}

// startBrokers returns the configuration that leads to them through proxies, and that which does not.
func (r *rig) startBrokers(folder string) (proxied, direct string) {
	size, options := 3, servers.KafkaOptions{QuickStart: true, Proxied: true}
	if r.traits&kafka != 0 {
		size, options.Properties = 1, map[string]string{"log.dirs": folder}
	}
	if !servers.KafkaInstalled() {
		servertest.Kafka(r.t) // This installs it, or ends the test as any missing server does.
	}
	var err error
	r.brokers, err = servers.StartKafkaCluster(r.t.Context(), size, options)
	must(r.t, err)
	var proxies []string
	for _, broker := range r.brokers {
		r.t.Cleanup(func() { broker.Close() })
		r.toBrokers, proxies = append(r.toBrokers, r.newProxy(broker.Proxy, broker.BehindProxy)), append(proxies, broker.Proxy)
	}
	const line = "ledger: {url: 'kafka://%s/" + topic + "', replication_factor: %d}\n"
	return fmt.Sprintf(line, strings.Join(proxies, ","), size), fmt.Sprintf(line, strings.Join(r.brokerAddrs(), ","), size)
}

const topic = "cellar.ledger"

func (r *rig) brokerAddrs() (addrs []string) {
	for _, broker := range r.brokers {
		addrs = append(addrs, broker.Addr)
	}
	return addrs
}

// newSite writes the shape's example mapping, with more keys for cellar and others for the test.
func (r *rig) newSite(folder, name, url, forCellar, forTest string) site {
	text, source := string(r.shape.Mapping()), "accept_uncapped_log: true"
	switch {
	case r.traits&polled != 0:
		source = "poll: 200ms"
	case r.traits&file != 0:
		// The reserve stands last, and with some seeds holds about as much as all the others.
		text, source = fileMapping, "poll: 100ms, settle: 100ms, not_totals: ["+vintage.Reserve+"]"
	}
	if r.traits&restless != 0 { // Without temperatures, the ledger's litres are the app's.
		text = strings.Replace(text, "temperature: temp_c", "", 1)
	}
	text = strings.NewReplacer(
		"site: hillside", "opening_at: 2025-08-31\nsite: "+name,
		`"${CELLAR_SOURCE}"`, fmt.Sprintf("%q, compare_every: 20s, %s", url, source),
		"window: 5s", "window: 1s",
	).Replace(text)
	s := site{config: filepath.Join(folder, "cellar.yaml")}
	must(r.t, os.WriteFile(s.config, []byte(text+forCellar), 0o600))
	cfg, err := config.Parse(s.config, []byte(text+forTest))
	must(r.t, err)
	s.logName = cfg.LogName()
	s.log, err = sites.OpenLog(cfg)
	must(r.t, err)
	r.t.Cleanup(func() { s.log.Close() })
	return s
}

// open fills the app's tables, and has both ledgers take their snapshots of those same rows.
func (r *rig) open() {
	r.script = vintage.New(cellar.Options{Seed: *seed, Tanks: 24, Barrels: 120}, r.shape, r.manner)
	script := append(r.createTables(), "CREATE TABLE progress (step integer PRIMARY KEY)", "INSERT INTO progress VALUES (0)")
	for _, statement := range r.script.Opening {
		script = append(script, statement.SQL())
	}
	must(r.t, r.db.Exec(r.t.Context(), strings.Join(script, ";\n")))
	if r.traits&file != 0 {
		must(r.t, r.saveExport())
	}
	r.bridge = r.start(r.site, "run")
	if r.traits&twinned != 0 {
		r.succeeds(r.start(r.twin, "run", "--once"))
	}
	r.awaitWords(r.bridge, "caught up")
}

func (r *rig) createTables() []string { return r.shape.Create(r.engine != "postgres") }

// judge has the ledger read the source to its end, and holds it against the twin or the app's books.
func (r *rig) judge() {
	if r.traits&restless != 0 {
		r.awaitBooks()
	}
	r.signal(r.bridge, os.Interrupt)
	r.succeeds(r.bridge)
	r.succeeds(r.start(r.site, "run", "--once"))
	r.succeeds(r.start(r.site, "verify", "--source"))

	events, err := vintage.Read(r.t.Context(), r.site.log)
	must(r.t, err)
	if r.traits&twinned != 0 {
		r.compareWithTwin(events)
	} else {
		rows, err := bookedOnce(events)
		must(r.t, err)
		if rows == 0 && r.traits&file == 0 {
			r.t.Error("no row of the app's log was booked")
		}
	}
	must(r.t, r.approvals.Booked(events))
	// It has followed one chain, so it was never shown an event that is now gone.
	r.until("the consumer has the last event", func() bool { return r.consumer.seq.Load() == int64(len(events)) })
	if lines := r.journal.find("goroutine "); len(lines) > 0 {
		r.t.Errorf("a process crashed: %s", lines[0])
	}
	if r.approvals.Acknowledged() == 0 {
		r.t.Error("no approval was acknowledged")
	}
	r.t.Logf("%s: %d faults, %d events, %d approvals acknowledged; a bridge had lost its log %d times",
		r.pair, r.tally.all, len(events), r.approvals.Acknowledged(), len(r.journal.find("the log is back")))
}

func (r *rig) compareWithTwin(events []ledger.Event) {
	r.succeeds(r.start(r.twin, "run", "--once"))
	undisturbed, err := vintage.Read(r.t.Context(), r.twin.log)
	must(r.t, err)
	must(r.t, vintage.Same(events, undisturbed))
	if lines := r.journal.find("cellar resync"); len(lines) > 0 {
		r.t.Errorf("a process suspected a gap: %s", lines[0])
	}
}

func (r *rig) count(kind string) {
	r.tally.add(kind)
	r.total.add(kind)
}

// linger waits for a seeded part of a limit.
func (r *rig) linger(limit time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(limit)))) }

func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	for began := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if r.t.Failed() {
			r.t.FailNow()
		} else if time.Since(began) > patience {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
