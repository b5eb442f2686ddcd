package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/dev/sim/score"
)

// A target is a row of the table: the share of hits must lie between two percentages.
type target struct {
	title, goal string
	measure     score.Measure
	least, most float64
}

var targets = []target{
	{"Source changes accounted for once", "100 %", score.Accounted, 100, 100},
	{"Logged jobs with the right kind, vessels and litres", "≥ 99.9 %", score.Logged, 99.9, 100},
	{"Unlogged litres between vessels, booked or proposed rightly", "≥ 99 %", score.FoundLitres, 99, 100},
	{"… counted as jobs", "", score.Found, 0, 100},
	{"Inferred movements that did not happen", "≤ 0.1 %", score.FalseMovements, 0, 0.1},
	{"Proposals that are wrong", "≤ 5 %", score.WrongProposals, 0, 5},
	{"Drains offered as bottled that were sold in bulk", "", score.SoldAsBottled, 0, 100},
	{"Unlogged receipts typed by the starter rules", "", score.Receipts, 0, 100},
	{"Unlogged bottlings typed by the starter rules", "", score.Bottlings, 0, 100},
	{"Lone changes that a starter rule gave a wrong kind", "≤ 0.1 %", score.FalseKinds, 0, 0.1},
	{"Dips of resting wine adjusted for temperature alone", "none", score.ThermalAtRest, 0, 0},
	{"… first dips after a movement", "none", score.ThermalAfterWork, 0, 0},
}

// printTargets prints the table, with a column for each way of writing, and reports whether every target was met.
func printTargets(w io.Writer, runs []*run) (met bool) {
	var names []string
	var baseline score.Tally
	tallies := map[string]*score.Tally{}
	for _, r := range runs {
		if tallies[r.Writing()] == nil {
			names, tallies[r.Writing()] = append(names, r.Writing()), &score.Tally{}
		}
		tallies[r.Writing()].Add(r.ledger)
		baseline.Add(r.baseline)
	}
	met = true
	fmt.Fprintf(w, "| | Target | %s | Every update an adjust |\n|%s\n", strings.Join(names, " | "), strings.Repeat("---|", 3+len(names)))
	for _, t := range targets {
		fmt.Fprintf(w, "| %s | %s |", t.title, t.goal)
		for _, name := range names {
			ours, bold := tallies[name][t.measure], ""
			if ours.Cases > 0 && (percent(ours) < t.least || percent(ours) > t.most) {
				met, bold = false, "**"
			}
			fmt.Fprintf(w, " %s%s%[1]s |", bold, format(ours))
		}
		fmt.Fprintf(w, " %s |\n", format(baseline[t.measure]))
	}
	return met
}

// printCells prints the hits and cases of every measure, summed over the seeds.
func printCells(w io.Writer, runs []*run) {
	names := measureNames()
	fmt.Fprintf(w, "| shape | manner | logging | %s |\n|%s\n", strings.Join(names, " | "), strings.Repeat("---|", 3+len(names)))
	for cell := range slices.Chunk(runs, int(*seeds)) {
		var tally score.Tally
		for _, r := range cell {
			tally.Add(r.ledger)
		}
		fmt.Fprintf(w, "| %s | %s | %.0f %% |", cell[0].Shape, cell[0].Writing(), 100*cell[0].Logging)
		for _, ratio := range tally {
			fmt.Fprintf(w, " %d/%d |", ratio.Hits, ratio.Cases)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
}

func percent(r score.Ratio) float64 { return 100 * float64(r.Hits) / float64(r.Cases) }

func format(r score.Ratio) string {
	if r.Cases == 0 {
		return "–"
	}
	return fmt.Sprintf("%.2f %% of %d", percent(r), r.Cases)
}
