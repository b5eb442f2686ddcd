package main

import (
	"fmt"
	"io"
)

// row is a figure, with the most that it may be.
type row struct {
	what         string
	figure, most float64
	unit         string
	// from gives the measurements behind the figure.
	from string
}

// printTable fails if a target is missed.
func printTable(w io.Writer, rows []row) (err error) {
	fmt.Fprint(w, "| What | Measured | Target | | From |\n|---|--:|--:|---|---|\n")
	for _, r := range rows {
		verdict := "met"
		if !(r.figure > 0 && r.figure <= r.most) {
			verdict, err = "MISSED", fmt.Errorf("a target is missed: %s", r.what)
		}
		fmt.Fprintf(w, "| %s | %.1f %s | %g %[3]s | %[5]s | %s |\n", r.what, r.figure, r.unit, r.most, verdict, r.from)
	}
	return err
}
