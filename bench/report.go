package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

const megabyte = 1_000_000

// target is a figure and the limit that it must keep.
type target struct {
	what, limit string
	figure      float64
	kept        bool
}

// A figure of zero was not measured, and keeps no limit.
func atMost(what string, figure, limit float64) target {
	return target{what, fmt.Sprint("at most ", limit), figure, figure > 0 && figure <= limit}
}

func atLeast(what string, figure, limit float64) target {
	return target{what, fmt.Sprint("at least ", limit), figure, figure >= limit}
}

// ratio is zero if either side is missing.
func ratio[T time.Duration | int64](a, b T) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

func printTargets(w io.Writer, targets []target) (missed int) {
	rows := [][]string{{"WHAT", "FIGURE", "TARGET", ""}}
	for _, t := range targets {
		verdict := "met"
		if !t.kept {
			verdict = "MISSED"
			missed++
		}
		rows = append(rows, []string{t.what, shown("%.2f", t.figure), t.limit, verdict})
	}
	printTable(w, "Targets", rows)
	return missed
}

func printTable(w io.Writer, title string, rows [][]string) {
	fmt.Fprintf(w, "\n%s\n\n", title)
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	table.Flush()
}

func shown(format string, figure float64) string {
	if figure == 0 {
		return "-"
	}
	return fmt.Sprintf(format, figure)
}

func millis(d time.Duration) string { return shown("%.1f", ratio(d, time.Millisecond)) }

// percentile returns the least value that so many in a hundred do not exceed.
func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

// median returns the median of one figure of some repeats.
func median[R any, T cmp.Ordered](repeats []R, figure func(R) T) T {
	var values []T
	for _, repeat := range repeats {
		values = append(values, figure(repeat))
	}
	return percentile(values, 50)
}
