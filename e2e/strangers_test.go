package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

// Each file in testdata/strangers is an app that has no mapping. It gets the one that init
// drafts, with its past, and then does its jobs.
func TestInitMapsAStrangersApp(t *testing.T) {
	files, _ := filepath.Glob("testdata/strangers/*.txt")
	if len(files) == 0 {
		t.Fatal("there are no apps")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			t.Parallel()
			blocks := readBlocks(t, file)
			s := newStranger(t, blocks)
			s.draft()
			s.checkDryRun()
			s.draft("--stock", s.stockReport())
			s.checkDryRun()
			s.openWithPast()
			s.doJobs(blocks[3:])
			s.cellar("verify", "--source")
		})
	}
}

func newStranger(t *testing.T, blocks []block) *site {
	db := servertest.Database(t, servers.Engine{Name: blocks[0].rest})
	s := &site{t: t, db: db, stockQuery: blocks[2].body, folder: t.TempDir()}
	s.app(blocks[1].body)
	return s
}

// draft replaces the configuration with what init writes, which must ask nothing. It returns that.
func (s *site) draft(flags ...string) string {
	s.t.Helper()
	must(s.t, os.RemoveAll(s.configFile()))
	s.cellar(append([]string{"init", s.db.URL}, flags...)...)
	drafted, err := os.ReadFile(s.configFile())
	must(s.t, err)
	if bytes.Contains(drafted, []byte("unconfirmed:")) {
		s.t.Fatalf("the draft has questions:\n%s", drafted)
	}
	s.config = map[string]any{}
	must(s.t, yaml.Unmarshal(bytes.Replace(drafted, []byte("# history_since"), []byte("history_since"), 1), &s.config))
	s.configure(fmt.Sprintf("source: {url: %q}\npairing: {window: %s, tolerance: 3%%}", s.db.URL, 2*window))
	return string(drafted)
}

func (s *site) stockReport() string {
	report := "Vessel,Litres\n"
	for vessel, volume := range s.stock() {
		report += fmt.Sprintf("%s,%s\n", vessel, volume)
	}
	path := filepath.Join(s.folder, "stock.csv")
	must(s.t, os.WriteFile(path, []byte(report), 0o600))
	return path
}

func (s *site) checkDryRun() {
	s.t.Helper()
	got := volumes{}
	for _, e := range decodeLines[ledger.Event](s.t, s.cellar("run", "--dry-run", "--json")) {
		for _, p := range e.Postings {
			got.add(p.Vessel, p.Volume)
		}
	}
	delete(got, "")
	if want := s.stock(); !nearly(got, want) {
		s.t.Fatalf("the ledger would open with {%s}, want {%s}", got, want)
	}
}

// openWithPast books the history, in which no vessel may ever be negative.
func (s *site) openWithPast() {
	s.t.Helper()
	if s.config["history_since"] == nil {
		s.t.Error("init does not offer the past")
	}
	s.catchUp()
	events := s.events()
	slices.SortStableFunc(events, func(a, b ledger.Event) int { return a.EventTime.Compare(b.EventTime) })
	held := volumes{}
	for _, e := range events {
		if e.Kind.Moves() && (facts.Of(&e, facts.Rebuilt) == "" || time.Since(e.EventTime) < time.Hour) {
			s.t.Errorf("event %d is not marked as rebuilt, or not on its own day", e.Seq)
		}
		for _, p := range e.Postings {
			held.add(p.Vessel, p.Volume)
		}
		for vessel, volume := range held {
			if vessel != "" && volume < 0 {
				s.t.Fatalf("after event %d, %s holds %s", e.Seq, vessel, volume)
			}
		}
	}
	if len(ofKind(events, ledger.KindReceive)) == 0 {
		s.t.Error("the past has no receipt")
	}
}

func (s *site) doJobs(blocks []block) {
	s.t.Helper()
	booked := len(s.events())
	for pair := range slices.Chunk(blocks, 2) {
		job, gives := pair[0], pair[1]
		s.app(job.body)
		s.catchUp()
		events := s.events()
		kinds, postings, _ := strings.Cut(gives.rest, "|")
		if got, want := sumOf(events[booked:]), parseVolumes(s.t, postings); !nearly(got, want) {
			s.t.Errorf("%s: %s books {%s}, want {%s}", job.place, job.rest, got, want)
		}
		for _, e := range events[booked:] {
			if len(e.Postings) > 0 && !slices.Contains(strings.Fields(kinds), string(e.Kind)) {
				s.t.Errorf("%s: %s books a %s, want %s", job.place, job.rest, e.Kind, kinds)
			}
		}
		booked = len(events)
	}
}

func sumOf(events []ledger.Event) volumes {
	sum := volumes{}
	for _, e := range events {
		for name, volume := range netOf(e) {
			sum.add(name, volume)
		}
	}
	return sum
}

// nearly allows for the rounding of gallons.
func nearly(got, want volumes) bool {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if (got[name] - want[name]).Abs() > 10 {
			return false
		}
	}
	return true
}
