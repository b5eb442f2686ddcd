package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/sim/app"
	"github.com/cellarledger/cellarledger/internal/sim/score"
)

// A target is a row of the table: the share of hits must lie between two percentages.
type target struct {
	title, goal string
	measure     score.Measure
	least, most float64
	manners     []app.Manner // nil for all
}

var (
	byProgram = []app.Manner{app.Transactions, app.Autocommit}
	byHand    = []app.Manner{app.Typed}

	targets = []target{
		{"Source changes accounted for once", "100 %", score.Accounted, 100, 100, nil},
		{"Logged operations with the right kind, vessels and litres", "100 %", score.Logged, 100, 100, byProgram},
		{"… where people type each leg", "100 %", score.Logged, 100, 100, byHand},
		{"Unlogged vessel-to-vessel movements found", "≥ 99 %", score.Found, 99, 100, byProgram},
		{"… where people type each leg", "≥ 90 %", score.Found, 90, 100, byHand},
		{"Unlogged receipts typed by the starter rules", "", score.Receipts, 0, 100, nil},
		{"Unlogged bottlings typed by the starter rules", "", score.Bottlings, 0, 100, nil},
		{"Inferred movements that did not happen", "≤ 0.1 %", score.FalseMovements, 0, 0.1, byProgram},
		{"… where people type each leg", "≤ 0.1 %", score.FalseMovements, 0, 0.1, byHand},
		{"Lone changes that a starter rule gave a wrong kind", "≤ 0.1 %", score.FalseKinds, 0, 0.1, nil},
		{"Dips of resting wine adjusted for temperature alone", "none", score.ThermalAtRest, 0, 0, nil},
		{"… first dips after a movement", "none", score.ThermalAfterWork, 0, 0, nil},
	}
)

// printTargets prints the table, and reports whether every target was met.
func printTargets(w io.Writer, runs []*run) (met bool) {
	met = true
	fmt.Fprintln(w, "| | Target | Cellar Ledger | Every update an adjust |\n|---|---|---|---|")
	for _, t := range targets {
		var ledger, baseline score.Tally
		for _, r := range runs {
			if t.manners == nil || slices.Contains(t.manners, r.Manner) {
				ledger.Add(r.ledger)
				baseline.Add(r.baseline)
			}
		}
		ours, verdict := ledger[t.measure], ""
		if ours.Cases > 0 && (percent(ours) < t.least || percent(ours) > t.most) {
			met, verdict = false, " **missed**"
		}
		fmt.Fprintf(w, "| %s | %s | %s%s | %s |\n", t.title, t.goal, format(ours), verdict, format(baseline[t.measure]))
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
		fmt.Fprintf(w, "| %s | %s | %.0f %% |", cell[0].Shape, cell[0].Manner, 100*cell[0].Logging)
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
		return "no cases"
	}
	return fmt.Sprintf("%.2f %% (%d of %d)", percent(r), r.Hits, r.Cases)
}
