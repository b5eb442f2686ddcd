package setup

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

const (
	// usualWindow suits an app that saves a whole job at once.
	usualWindow   = 5 * time.Second
	longestWindow = 20 * time.Minute
)

// window returns how long a job takes to be saved, and the evidence.
func (a *account) window() (time.Duration, string) {
	for _, r := range a.read() {
		if r.from != nil {
			return usualWindow, "a row of the log has the whole job"
		}
		if gaps := a.gapsWithinJobs(r); len(gaps) >= 3 {
			return windowFor(gaps, "the rows of a job were written")
		}
	}
	for _, s := range a.stores {
		if gaps := gapsBetween(timesOf(changeTime(s.rows, false))); len(gaps) >= 3 {
			return windowFor(gaps, "vessels that changed together were saved")
		}
	}
	return usualWindow, "no times show how a job is saved; where people save each vessel by hand, allow for that, such as 15m"
}

// gapsWithinJobs returns the seconds from one row of a job to the next.
func (a *account) gapsWithinJobs(r *reading) (gaps []float64) {
	saved := cmp.Or(r.table.first(hasClock, named(vocabulary.Created)), r.table.first(hasClock))
	times, jobs := timesOf(saved), a.jobsOf(r)
	for row := 1; row < len(times); row++ {
		together := jobs.paired[row] && jobs.paired[row-1] && (jobs.column == nil || jobs.column.values[row] == jobs.column.values[row-1])
		if gap := math.Abs(times[row] - times[row-1]); together && gap <= longestWindow.Seconds() {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// gapsBetween returns the seconds from one time to the next, where that is soon enough for one job.
func gapsBetween(times []float64) (gaps []float64) {
	times = slices.Sorted(slices.Values(filter(times, func(at float64) bool { return at > 0 })))
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; gap <= longestWindow.Seconds()/2 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// timesOf returns seconds since 1970, or 0. It takes nil for no column.
func timesOf(c *column) []float64 {
	if c == nil {
		return nil
	}
	return collect(c.values, func(value string) float64 {
		at, ok := mapping.ParseTime(value, time.UTC)
		return points(ok, float64(at.Unix()))
	})
}

// windowFor allows twice the time that nine jobs in ten took, unless a third were saved at once. The others are then other work.
func windowFor(gaps []float64, what string) (time.Duration, string) {
	slices.Sort(gaps)
	if gaps[len(gaps)/3] <= 2 {
		return usualWindow, what + " at once"
	}
	slow := time.Duration(gaps[len(gaps)*9/10]) * time.Second
	return min(longestWindow, (2*slow).Truncate(time.Minute)+time.Minute), fmt.Sprintf("%s up to %s apart", what, slow)
}

func (d *document) pairing(window time.Duration, why string) {
	fmt.Fprintln(d)
	d.comment("", "A change waits this long for the rest of its job: "+why+". The tolerance covers what stays in pump and hoses.")
	spelled := window.String()
	if window >= time.Minute {
		spelled = strings.TrimSuffix(spelled, "0s")
	}
	fmt.Fprintf(d, "pairing: {window: %s, tolerance: 3%%}\n", spelled)
}
