package versions

import (
	"fmt"
	"maps"
)

// A table that is being restored, or a file that is being written, lacks rows whose
// wine is still there. Booking that would drain the cellar and fill it again.

// fewRows is how many rows may well go at once in the course of work.
const fewRows = 2

// emptyError says that a version is not believed.
type emptyError struct {
	table string
	had   int
}

func (e *emptyError) Error() string {
	return fmt.Sprintf("%s is suddenly empty (rows before: %d), so nothing is booked until it has rows again; if it is meant to be empty, `cellar resync` books that",
		e.table, e.had)
}

// emptied fails if a table that had rows has none.
func (r *reading) emptied() error {
	for _, t := range r.tables {
		if !r.Unchanged && !t.ChangesOnly && !t.Latest && len(t.now) == 0 && len(t.was.rows) > 0 {
			return Passing(&emptyError{t.Table, len(t.was.rows)})
		}
	}
	return nil
}

// away reports whether a log is suddenly empty. That holds no wine, so the other
// tables go on. Its rows stay remembered, lest they come back and pass for new work.
func (t *table) away() bool { return t.ChangesOnly && len(t.now) == 0 && len(t.was.rows) > fewRows }

// filling reports whether a table has lost most of its rows and may be getting them
// back. That is so until two readings in a row have found no more of them.
func (r *reading) filling(last *reading) bool {
	for i, t := range r.tables {
		switch {
		case r.Unchanged || t.Latest || t.away() || len(t.was.rows) == 0:
		case !t.found: // A log that is read anew gives as many rows, however far it has come.
			if last == nil || !maps.Equal(last.tables[i].now, t.now) {
				return true
			}
		case len(t.was.rows)-len(t.now) > max(fewRows, len(t.now)):
			if last == nil || len(last.tables[i].now) < len(t.now) {
				return true
			}
		}
	}
	return false
}
