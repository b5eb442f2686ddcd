package main

import (
	"fmt"
	"io"
	"time"
)

// row is a question, with the sum of its times and of those that it is held against.
type row struct {
	question, against string
	took, other       time.Duration
	samples           int
	// most is the target for took / other.
	most float64
}

func (r *row) add(took, other time.Duration) {
	r.took, r.other, r.samples = r.took+took, r.other+other, r.samples+1
}

// printTable fails if a target is missed.
func printTable(w io.Writer, rows []row) (err error) {
	fmt.Fprint(w, "| Question | Mean time | Against | Its mean time | Ratio | Target | |\n|---|--:|---|--:|--:|--:|---|\n")
	for _, r := range rows {
		ratio, verdict := r.took.Seconds()/r.other.Seconds(), "met"
		if !(ratio <= r.most) {
			verdict, err = "MISSED", fmt.Errorf("a target is missed: %s", r.question)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s |\n", r.question, r.mean(r.took), r.against, r.mean(r.other), r.times(ratio), r.times(r.most), verdict)
	}
	return err
}

func (r row) mean(sum time.Duration) string {
	seconds := sum.Seconds() / float64(r.samples)
	if seconds >= 2 {
		return fmt.Sprintf("%.1f s", seconds)
	}
	return fmt.Sprintf("%.0f ms", seconds*1000)
}

func (r row) times(ratio float64) string {
	if r.most < 1 {
		return fmt.Sprintf("%.1f× as fast", 1/ratio)
	}
	return fmt.Sprintf("%.2f× as long", ratio)
}
