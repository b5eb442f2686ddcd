package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The figures of examples/month-end, in gallons, from its SQL files alone.
const (
	// The Chardonnay has 13 % vol, and is measured at 50 °F, or 10 °C. By OIML R 22, 5,000 L of it are 5,010.917 L at 20 °C.
	warmed = 5010.917 / 5000

	northOpening = 10_000 + 1500 // N1 and N4
	pressed      = 4000
	transferred  = 3000
	northLost    = 100 + 5 + (1500 - 1488) // the racking, the transfer and the dip
	northClosing = northOpening + pressed - transferred - northLost

	southOpening = 2000 * warmed
	bottled      = 1200 * warmed
	shipped      = 500 * warmed
	southClosing = southOpening + transferred - bottled - shipped
	portOpening  = 800
	taxpaid      = 50
	shippedLate  = 600 // from S1, which has no thermometer
)

// figures has gallons by a row's name and field, as in "15 table gallons". Those that are zero are left out.
type figures map[string]float64

// column gives the lines of one tax class, with their totals.
func (f figures) column(class, field string, lines map[int]float64) figures {
	for line, gallons := range lines {
		total := 12
		if line > total {
			total = 32
		}
		f[fmt.Sprint(line, " ", class, " ", field)] = gallons
		f[fmt.Sprint(total, " ", class, " ", field)] += gallons
	}
	return f
}

func (f figures) north(field string) figures {
	return f.column("table", field, map[int]float64{1: northOpening, 2: pressed, 15: transferred, 30: northLost, 31: northClosing})
}

func (f figures) south(field string, late float64) figures {
	f.column("table", field, map[int]float64{1: southOpening, 7: transferred, 13: bottled, 15: shipped + late, 31: southClosing - late})
	return f.column("dessert", field, map[int]float64{1: portOpening, 14: taxpaid, 31: portOpening - taxpaid})
}

// monthEndFigures has what each of the guide's questions must answer, for each time that it is asked.
func monthEndFigures() map[string][]figures {
	const october = "report ttb --period 2025-10 --where bond="
	return map[string][]figures{
		"balance --by bond --as-of 2025-10-31": {{"North gallons_20c": northClosing, "South gallons_20c": southClosing + portOpening - taxpaid}},

		october + "North":                     {figures{}.north("gallons"), figures{}.north("gallons").north("amended_gallons")},
		october + "South":                     {figures{}.south("gallons", 0), figures{}.south("gallons", 0).south("amended_gallons", shippedLate)},
		october + "South --as-filed --seq 30": {figures{}.south("gallons", 0)},
		october + "South --line 7":            {{"7 table gallons": transferred}},
		october + "South --line 15":           {{"15 table gallons": shipped, "15 table app_gallons": 500}},

		"losses --period 2025-10 --where bond=North --by ceiling": {{
			"winemaking base_gallons_20c": pressed, "winemaking allowed_gallons_20c": 0.06 * pressed, "winemaking lost_gallons_20c": northLost,
			"overall base_gallons_20c": northOpening, "overall allowed_gallons_20c": 0.03 * northOpening / 12, "overall lost_gallons_20c": northLost,
		}},
		"report ttb --period 2025-11 --where bond=South": {figures{}.
			column("table", "gallons", map[int]float64{1: southClosing - shippedLate, 31: southClosing - shippedLate}).
			column("dessert", "gallons", map[int]float64{1: portOpening - taxpaid, 31: portOpening - taxpaid})},
	}
}

func TestTheGuideToMonthEnd(t *testing.T) {
	s := newShelf(t)
	s.check(os.Remove(s.path("cellar.yaml")))
	s.check(os.CopyFS(s.dir, os.DirFS(filepath.Join("..", "..", "examples", "month-end"))))
	guide, err := os.ReadFile(filepath.Join("..", "..", "docs", "guides", "month-end.md"))
	s.check(err)
	config, err := os.ReadFile(s.path("cellar.yaml"))
	s.check(err)

	due := monthEndFigures()
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		printed := squeezed(string(config))
		for line := range strings.Lines(block[2]) {
			command, typed := strings.CutPrefix(strings.TrimSpace(line), "$ ")
			if typed || block[1] == "sh" {
				printed = squeezed(s.typeIn(command, due))
				continue
			}
			// The guide shows some of the lines, in their order.
			_, rest, found := strings.Cut(printed, squeezed(strings.TrimPrefix(line, "…")))
			if !found {
				t.Fatalf("the guide shows %q, which is not in:\n%s", line, printed)
			}
			printed = rest
		}
	}
	for question, left := range due {
		if len(left) > 0 {
			t.Errorf("the guide does not ask `%s` as often as it has figures", question)
		}
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

// typeIn runs a command of the guide, and holds its answer against the next figures that are due for it.
func (s *shelf) typeIn(command string, due map[string][]figures) string {
	s.t.Helper()
	if file, found := strings.CutPrefix(command, "sqlite3 app.db < "); found {
		statements, err := os.ReadFile(s.path(file))
		s.check(err)
		db, err := sql.Open("sqlite", s.path("app.db"))
		s.check(err)
		_, err = db.Exec(string(statements))
		s.check(err)
		s.check(db.Close())
		return ""
	}
	line := strings.TrimPrefix(command, "cellar ")
	if len(due[line]) > 0 {
		s.wantFigures(line, due[line][0])
		due[line] = due[line][1:]
	} else if verb, _, _ := strings.Cut(line, " "); verb == "report" || verb == "losses" || verb == "balance" {
		s.t.Errorf("no figures were worked out for `%s`", command)
	}
	var stdout, stderr strings.Builder
	if status := newApp(&stdout, &stderr).execute(s.t.Context(), s.args(line)); status != exitDone {
		s.t.Fatalf("`%s` exits with %d: %s", command, status, &stderr)
	}
	return stdout.String() + stderr.String()
}

// wantFigures compares, to the hundredth of a gallon, all that an answer has in the fields that are wanted.
func (s *shelf) wantFigures(line string, want figures) {
	s.t.Helper()
	fields, got := map[string]bool{}, figures{}
	for name := range want {
		fields[name[strings.LastIndex(name, " ")+1:]] = true
	}
	for text := range strings.Lines(s.want(exitDone, line+" --json")) {
		var row map[string]any
		s.check(json.Unmarshal([]byte(text), &row))
		var name string
		for _, key := range []string{"line", "class", "stage", "value"} {
			if row[key] != nil {
				name += fmt.Sprint(row[key], " ")
			}
		}
		for field := range fields {
			if gallons, _ := row[field].(float64); gallons != 0 {
				got[name+field] += gallons
			}
		}
	}
	for _, either := range []figures{want, got} {
		for name := range either {
			if math.Round(100*got[name]) != math.Round(100*want[name]) {
				s.t.Fatalf("`%s` gives %.2f for %s, want %.2f", line, got[name], name, want[name])
			}
		}
	}
}
