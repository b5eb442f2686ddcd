package match

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
)

var morning = time.Date(2026, 3, 10, 8, 0, 0, 0, time.UTC)

// changesOf reads lines of `SECOND VESSEL LOT BEFORE AFTER`. Changes of one second are one commit,
// a vessel that begins with B is a barrel, and a lot that begins with new is new.
func changesOf(t *testing.T, lines string) (changes []Change) {
	for line := range strings.SplitSeq(lines, ";") {
		var c Change
		var second int64
		var before, after float64
		if _, err := fmt.Sscan(line, &second, &c.Vessel, &c.Lot, &before, &after); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		c.Before = ledger.Volume(before * 1000)
		c.Amount = ledger.Volume(after*1000) - c.Before
		c.NewLot = strings.HasPrefix(c.Lot, "new")
		if c.Vessel[0] == 'B' {
			c.Class, c.Capacity = "barrel", 228*ledger.Litre
		}
		at := morning.Add(time.Duration(second) * time.Second)
		c.When = When{Commit: second, Earliest: at, Latest: at}
		changes = append(changes, c)
	}
	return changes
}

func tell(changes []Change, found Result) string {
	var jobs []string
	for _, job := range found.Jobs {
		words := []string{string(job.Kind)}
		for _, i := range job.Changes {
			words = append(words, changes[i].Vessel)
		}
		jobs = append(jobs, strings.TrimSpace(strings.Join(words, " ")))
	}
	return strings.Join(jobs, "; ")
}

var (
	inLog    = Setting{Source: Log, Window: 5 * time.Second, Tolerance: 0.02}
	inPolls  = Setting{Source: Versions, Window: time.Minute, Tolerance: 0.02}
	overDays = Setting{Source: Days, Window: 72 * time.Hour, Tolerance: 0.02}
)

func TestACellarMasterWouldAgree(t *testing.T) {
	all := []Setting{inLog, inPolls, overDays}
	for _, c := range []struct {
		name, changes, want string
		settings            []Setting
	}{
		{"a transfer", "0 T1 gre 5000 4000; 0 T2 gre 0 1000", "transfer T1 T2", all},
		{"a racking off the gross lees", "0 T1 gre 5000 0; 1 T2 gre 0 4600", "rack T1 T2", all},
		{"so much is no lees", "0 T1 gre 5000 0; 1 T2 gre 0 3900", "", all},
		{"lees come only from an emptied tank", "0 T1 gre 9000 4000; 1 T2 gre 0 4600", "", all},
		{"a blend of two into two", "0 T1 gre 3000 0; 0 T2 syr 2000 0; 0 T3 new 0 2600; 0 T4 new 0 2390", "transfer T1 T2 T3 T4", all},
		{"equal transfers go by their lots", "0 T1 gre 900 0; 0 T2 syr 900 0; 0 T3 syr 0 900; 0 T4 gre 0 900", "transfer T1 T4; transfer T2 T3", all},
		{"a bottling beside a delivery", "0 T1 gre 2000 0; 1 T2 vio 0 1990", "", all},
		{"a topping, rounded at the tank", "0 B1 gre 224 228; 0 B2 gre 225.5 228; 0 B3 gre 223 228; 0 B4 gre 226 228; 0 T1 gre 800 785", "top B1 B2 B3 B4 T1", all},
		{"dips that cancel", "0 T1 gre 9000 8990; 3 T2 syr 7000 7010", "", all},
		{"two partners that fit alike", "0 T1 gre 5000 4000; 1 T2 gre 0 1000; 2 T3 gre 0 1000", "", all},
		{"a racking that is typed over a day", "0 T1 gre 5000 0; 7000 T2 gre 0 3000; 20000 T3 gre 0 1950", "transfer T1 T2 T3", []Setting{overDays}},
		{"beyond the window", "0 T1 gre 5000 0; 7000 T2 gre 0 5000", "", []Setting{inLog, inPolls}},
		{"a typo and its fix", "0 T1 gre 4980 498; 3 T1 gre 498 4980", "reversal T1 T1", all},
	} {
		changes := changesOf(t, c.changes)
		for _, setting := range c.settings {
			if got := tell(changes, Find(changes, nil, setting)); got != c.want {
				t.Errorf("%s, from source %d: got %q, want %q", c.name, setting.Source, got, c.want)
			}
		}
	}
}

func TestLoggedWorkChoosesFirst(t *testing.T) {
	changes := changesOf(t, "0 T1 gre 1000 0; 0 T2 gre 0 1000")
	bottling := Operation{Claims: []Claim{{"T1", -1000 * ledger.Litre}}, When: changes[0].When}
	found := Find(changes, []Operation{bottling}, overDays)
	if got := tell(changes, found); got != "T1" || found.Jobs[0].Operation != 0 {
		t.Errorf("got %q in %+v", got, found)
	}
}

func TestJobsShareNothingAndAreAlwaysTheSame(t *testing.T) {
	jobs := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var lines []string
		second := 0
		for range 40 {
			second += random.IntN(3) * random.IntN(4)
			before, after := 500*random.IntN(4), 500*random.IntN(4)+random.IntN(2)*random.IntN(20)
			lines = append(lines, fmt.Sprint(second, " T", strconv.Itoa(random.IntN(12)), " lot", strconv.Itoa(random.IntN(4)), " ", before, after))
		}
		changes := changesOf(t, strings.Join(lines, ";"))
		setting := []Setting{inLog, inPolls, overDays}[seed%3]
		found := Find(changes, nil, setting)
		if diff := cmp.Diff(found, Find(changes, nil, setting)); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
		used := map[int]bool{}
		for _, job := range found.Jobs {
			var fell, rose ledger.Volume
			for _, i := range job.Changes {
				if used[i] {
					t.Errorf("seed %d: change %d is in two jobs", seed, i)
				}
				used[i] = true
				fell, rose = fell+max(0, -changes[i].Amount), rose+max(0, changes[i].Amount)
			}
			if (fell - rose).Abs() > part(max(fell, rose), looseShare) {
				t.Errorf("seed %d: %s L fell, and %s L rose", seed, fell, rose)
			}
			jobs++
		}
	}
	if jobs < 200 {
		t.Errorf("the seeds gave only %d jobs", jobs)
	}
}

func TestTheManualShowsTheWeights(t *testing.T) {
	var table string
	for _, w := range weights {
		table += fmt.Sprintf("| %s | %d | %d | %d |\n", w.says, w.points[Log], w.points[Versions], w.points[Days])
	}
	page, err := os.ReadFile("../../docs/internals/matching.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(page), table) {
		t.Errorf("docs/internals/matching.md lacks this table:\n%s", table)
	}
}

// sideBySide returns jobs of two or three tanks each, that are saved in one go. The second letter
// of a vessel's name says which job it is in. arrives is the lot that the wine gets, or "" for its own.
func sideBySide(random *rand.Rand, jobs int, arrives string, lost float64) string {
	var lines []string
	for job := range jobs {
		line := func(vessel rune, lot string, before, after float64) {
			lines = append(lines, fmt.Sprintf("%d %c%c %s %.0f %.0f", job, vessel, 'A'+job, lot, before, after))
		}
		lot, litres := fmt.Sprint("lot", job), float64(4000+random.IntN(20_000))
		line('S', lot, litres, 0)
		if arrives != "" {
			lot = fmt.Sprint(arrives, job)
		}
		litres *= 1 - lost
		if split := float64(1100 + random.IntN(1000)); job%3 == 2 {
			line('U', lot, 0, split)
			litres -= split
		}
		line('T', lot, 0, litres)
	}
	return strings.Join(lines, ";")
}

func TestJobsSideBySideAreNoBlend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, setting := range []Setting{inLog, inPolls, overDays} {
		for _, lots := range []string{"kept", "new", "not mapped"} {
			for _, lost := range []float64{0, 0.003} {
				for _, jobs := range slices.Repeat([]int{2, 3, 5, 9, 25}, 10) {
					changes := changesOf(t, sideBySide(random, jobs, map[string]string{"new": "new"}[lots], lost))
					for i := range changes {
						if lots == "not mapped" {
							changes[i].Lot = ""
						}
					}
					found := Find(changes, nil, setting)
					mixes := func(job Job) bool {
						return slices.ContainsFunc(job.Changes, func(i int) bool { return changes[i].Vessel[1] != changes[job.Changes[0]].Vessel[1] })
					}
					if slices.ContainsFunc(found.Jobs, mixes) || 5*len(found.Jobs) < 4*jobs {
						t.Errorf("source %d, %d jobs, lots %s, %g lost: got %s", setting.Source, jobs, lots, lost, tell(changes, found))
					}
				}
			}
		}
	}
}
