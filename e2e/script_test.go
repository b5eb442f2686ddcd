package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// block is an instruction at the margin of a file in testdata, with the lines indented under it.
type block struct {
	place      string // file:line
	word, rest string
	body       string
}

// judgesEvents reports whether the block says which events a day must or must not give.
func (b block) judgesEvents() bool { return b.word == "ledger" || b.word == "net" || b.word == "never" }

func readBlocks(t *testing.T, path string) (blocks []block) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	for i, line := range strings.Split(string(data), "\n") {
		switch body, indented := strings.CutPrefix(line, "    "); {
		case strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#"):
		case indented && len(blocks) > 0:
			blocks[len(blocks)-1].body += body + "\n"
		default:
			word, rest, _ := strings.Cut(line, " ")
			blocks = append(blocks, block{place: fmt.Sprintf("%s:%d", path, i+1), word: word, rest: rest})
		}
	}
	return blocks
}

// day is one case of testdata/days.
type day struct {
	file, title              string
	app                      string
	only, not                []string
	alone, refused, unopened bool
	// scene comes before the ledger is opened, and outcome after the steps.
	scene, steps, outcome []block
}

func readDays(t *testing.T) (days []*day) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", "days", "*.txt"))
	must(t, err)
	for _, path := range paths {
		var d *day
		for _, b := range readBlocks(t, path) {
			if b.word == "day" {
				d = &day{file: strings.TrimSuffix(filepath.Base(path), ".txt"), title: b.rest, app: "tanks"}
				days = append(days, d)
			} else if d == nil || !d.take(b) {
				t.Fatalf("%s: %q is no instruction of a day; see testdata/README.md", b.place, b.word)
			}
		}
	}
	for _, d := range days {
		if d.refused == slices.ContainsFunc(d.outcome, block.judgesEvents) {
			t.Fatalf("%s needs either `refused`, or one of `ledger`, `net` and `never`", d)
		}
		for _, name := range d.only {
			if name != postgres.Name && name != mariadb.Name && name != mysql.Name {
				t.Fatalf("%s would never run on %q, which is no engine", d, name)
			}
		}
	}
	return days
}

func (d *day) take(b block) (known bool) {
	switch b.word {
	case "cellar-app":
		d.app = b.rest
	case "only":
		d.only = strings.Fields(b.rest)
	case "not":
		d.not = strings.Fields(b.rest)
	case "unopened":
		d.unopened = true
	case "alone":
		d.alone = true
	case "refused":
		d.refused = true
	case "config", "given":
		d.scene = append(d.scene, b)
	case "app", "file", "later", "purge", "approve", "cellar":
		d.steps = append(d.steps, b)
	case "ledger", "net", "never", "observes", "book", "balance", "composition":
		d.outcome = append(d.outcome, b)
	default:
		return false
	}
	return true
}

func (d *day) String() string { return d.file + "/" + d.title }

func (d *day) suits(engine servers.Engine) bool {
	return (d.only == nil || slices.Contains(d.only, engine.Name)) && !slices.Contains(d.not, engine.String())
}
