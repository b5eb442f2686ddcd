package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// outcome is what came of a trial.
type outcome struct {
	title   string
	results []result
}

type result struct {
	entrant
	cost
}

// print writes the outcome as a table, and returns how many limits were missed.
func (o outcome) print(w io.Writer) (missed int) {
	var baseline time.Duration
	for _, r := range o.results {
		if r.baseline {
			baseline = r.wall
		}
	}
	fmt.Fprintf(w, "\n%s\n\n", o.title)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "READER\tSECONDS\tRATIO\tCPU SECONDS\tPEAK MB\tLIMITS")
	for _, r := range o.results {
		var verdicts []string
		judge := func(limit string, kept bool) {
			verdict := "kept"
			if !kept {
				verdict = "MISSED"
				missed++
			}
			verdicts = append(verdicts, limit+" "+verdict)
		}
		shown := "-"
		if baseline > 0 {
			ratio := r.wall.Seconds() / baseline.Seconds()
			if shown = fmt.Sprintf("%.2f", ratio); r.maxRatio > 0 {
				judge(fmt.Sprint("ratio ", r.maxRatio), ratio <= r.maxRatio)
			}
		}
		if r.maxBytes > 0 {
			judge(fmt.Sprint(r.maxBytes/megabyte, " MB"), r.peakBytes > 0 && r.peakBytes <= r.maxBytes)
		}
		fmt.Fprintf(table, "%s\t%.1f\t%s\t%.1f\t%.0f\t%s\n",
			r.name, r.wall.Seconds(), shown, r.cpu.Seconds(), float64(r.peakBytes)/megabyte, strings.Join(verdicts, ", "))
	}
	return missed
}
