package e2e

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

var fenced = regexp.MustCompile("(?s)```(\\w+) ?([^\n]*)\n(.*?)```")

func (s *site) save(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600))
}

// followGuide saves the files of the migration guide and runs its commands. If exact,
// each line that the guide shows must be printed, up to any ellipsis.
func (s *site) followGuide(exact bool, skip func(command string) bool) {
	guide, err := os.ReadFile("../docs/guides/stock-take.md")
	must(s.t, err)
	for _, block := range fenced.FindAllStringSubmatch(string(guide), -1) {
		if block[1] == "csv" {
			s.save(block[2], block[3])
			continue
		}
		for _, step := range strings.Split(block[3], "$ cellar ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			if skip(command) {
				continue
			}
			words := csv.NewReader(strings.NewReader(command))
			words.Comma = ' '
			args, err := words.Read()
			must(s.t, err)
			p := s.start(args...).exits(0)
			printed := strings.Join(strings.Fields(p.stdout.String()+p.stderr.String()), " ")
			for line := range strings.Lines(shown) {
				line, _, _ = strings.Cut(line, "…")
				if exact && !strings.Contains(printed, strings.Join(strings.Fields(line), " ")) {
					s.t.Errorf("the guide shows %q, and %s printed\n%s%s", line, p, &p.stdout, &p.stderr)
				}
			}
		}
	}
}

func TestMigrationGuide(t *testing.T) {
	on(t, bothKinds(), func(t *testing.T, s *site) {
		s.followGuide(true, func(string) bool { return false })
		events := s.audit(parseVolumes(t, "T1 4900, B-17 221"))
		if closes := ofKind(events, ledger.KindClose); len(closes) != 1 || closes[0].Closing.Period != ledger.PeriodOpening {
			t.Errorf("the closes are %+v, want one of the opening", closes)
		}
	})
}

func siteWithoutSource(t *testing.T) *site {
	s := &site{t: t, folder: t.TempDir(), config: map[string]any{}}
	s.configure("site: hillside")
	return s
}

func TestMigrationGuideWithoutAnApp(t *testing.T) {
	t.Parallel()
	s := siteWithoutSource(t)
	s.followGuide(false, func(command string) bool { return command == "run --once" || command == "verify --source" })
	if got, want := s.balance(), parseVolumes(t, "T1 4900, T2 3000, B-17 221, B-18 200"); !maps.Equal(got, want) {
		t.Errorf("the balance is {%s}, want {%s}", got, want)
	}
	s.cellar("verify")
}

func TestOpeningFilesReplaceEachOther(t *testing.T) {
	t.Parallel()
	s := siteWithoutSource(t)
	s.save("tanks.csv", "vessel,litres,temperature\nT1,5000,10\nT21,300,\n")
	s.save("corrected.csv", "vessel,litres,temperature\nT1,5000,10\nT12,300,\n")
	s.save("barrels.csv", "vessel,litres\nB1,225\n")
	s.cellar("opening", "tanks.csv", "--dry-run")
	if _, err := os.Stat(s.dataDir()); err == nil {
		t.Error("a preview left a data folder behind")
	}
	for _, step := range []struct {
		args, balance string
		status        int
	}{
		{"tanks.csv --at 2026-03-01", "T1 5010.917, T21 300", 0},
		{"corrected.csv", "T1 5010.917, T12 300", 0},
		{"tanks.csv", "T1 5010.917, T21 300", 0},
		{"barrels.csv", "T1 5010.917, T21 300", 1},
		{"barrels.csv --add", "T1 5010.917, T21 300, B1 225", 0},
		{"corrected.csv --at 2026-02-01", "T1 5010.917, T12 300", 0},
		{"barrels.csv --replace", "B1 225", 0},
	} {
		s.start(strings.Fields("opening " + step.args)...).exits(step.status)
		if got, want := s.balance("--as-of", "2026-03-01"), parseVolumes(t, step.balance); !maps.Equal(got, want) {
			t.Fatalf("after %s the balance is {%s}, want {%s}", step.args, got, want)
		}
	}
	s.cellar("verify")
}

func TestACountWaitsForTheWorkThatItHasInIt(t *testing.T) {
	for _, running := range []bool{false, true} {
		t.Run(fmt.Sprint("running=", running), func(t *testing.T) {
			t.Parallel()
			s := setup{postgres, embedded}.newSite(t, "tanks")
			s.configure("timezone: UTC\npairing: {window: 3s}")
			bridge := s.bridge()
			if !running {
				bridge.stop()
			}
			s.app("UPDATE tanks SET litres = 4000 WHERE id = 1; UPDATE tanks SET litres = 1000, lot_id = 1 WHERE id = 3")
			s.save("count.csv", "vessel,litres\nT1,4000\nT3,1000\n")
			s.cellar("count", "count.csv", "--at", time.Now().UTC().Format(time.RFC3339Nano))
			if running {
				bridge.stop()
			}
			expectLedger(t, s.audit(nil), "transfer | T1 -1000, T3 +1000")
		})
	}
}

// A count this large and this random is several requests, which a running bridge puts together.
func TestALargeCountReachesARunningBridge(t *testing.T) {
	on(t, orMatrix(setup{postgres, kafka}), func(t *testing.T, s *site) {
		bridge := s.bridge()
		file := "vessel,litres,lot\nT1,4940,\n"
		for lot := range 60 {
			for _, vessel := range []string{"T2", "T3", "T4", "T12"} {
				file += fmt.Sprintf("%s,1,%s\n", vessel, noise(vessel, lot))
			}
		}
		s.save("stock.csv", file)
		s.start("opening", "stock.csv", "--at", "2026-02-01").exits(0).says("Booked the count")
		s.app("UPDATE tanks SET litres = 4940 WHERE id = 1")
		bridge.stop()
		s.catchUp()
		if adjusts := ofKind(s.audit(parseVolumes(t, "T2 60, T3 60, T4 60, T12 60")), ledger.KindAdjust); len(adjusts) > 0 {
			t.Errorf("typing the count gave %+v", adjusts)
		}
	})
}

// noise is a long name that does not compress.
func noise(seed string, n int) (name string) {
	for i := range 100 {
		name += ledger.NewID(seed, int64(n), "", int64(i))
	}
	return name
}
