package match

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/share"
)

// bearOut gives the operations the changes that bear them out. Those with exactly their
// figures choose first, so that a looser one cannot take what is plainly another's.
func (f *finder) bearOut(operations []Operation) (jobs []Job) {
	if len(operations) == 0 {
		return nil
	}
	byName := map[string][]int{}
	for _, own := range f.byVessel {
		byName[f.changes[own[0]].Vessel] = own
	}
	done := make([]bool, len(operations))
	for _, least := range []sign{exact, withinTolerance, lees} {
		for n, operation := range operations {
			if done[n] {
				continue
			}
			job := Job{Operation: n}
			for _, claim := range operation.Claims {
				if i, points := f.bestFor(claim, operation.When, byName[claim.Vessel]); i >= 0 && points >= f.points(least) && !slices.Contains(job.Changes, i) {
					job.Changes = append(job.Changes, i)
					job.Score += points
				}
			}
			// In the last round it is enough that one vessel shows the work.
			if len(job.Changes) == 0 || len(job.Changes) < len(operation.Claims) && least != lees {
				continue
			}
			slices.Sort(job.Changes)
			set(f.taken, &candidate{changes: job.Changes})
			jobs, done[n] = append(jobs, job), true
		}
	}
	return jobs
}

// bestFor returns the free change of a vessel that fits a claim best, and of those the nearest
// in time. It returns -1 if none fits.
func (f *finder) bestFor(claim Claim, when When, own []int) (best, points int) {
	at, _ := slices.BinarySearchFunc(own, when.Latest, func(i int, t time.Time) int { return f.changes[i].When.Latest.Compare(t) })
	best = -1
	for _, i := range own[max(0, at-2*neighbours):min(len(own), at+2*neighbours)] {
		c := &f.changes[i]
		fit, fits := f.fitTo(claim, c)
		if f.taken[i] || !fits || c.When.Apart(when) > f.Window {
			continue
		}
		if best < 0 || f.points(fit) > points || f.points(fit) == points && c.When.Apart(when) < f.changes[best].When.Apart(when) {
			best, points = i, f.points(fit)
		}
	}
	return best, points
}

// fitTo returns the sign for how well a change agrees with a claim, if it does at all.
func (f *finder) fitTo(claim Claim, c *Change) (sign, bool) {
	miss := (c.Amount - claim.Amount).Abs()
	switch {
	case c.rises() != (claim.Amount > 0):
		return 0, false
	case miss <= share.Hair:
		return exact, true
	case miss <= part(claim.Amount, hoseShare):
		return nearlyExact, true
	case miss <= part(claim.Amount, f.Tolerance):
		return withinTolerance, true
	case miss <= part(c.after(), share.Gauge) && miss <= part(claim.Amount, looseShare):
		return gauged, true
	}
	// The figure may have the lees in it, or the emptied vessel may have lost them on top.
	return lees, miss <= part(claim.Amount, LeesShare) && (c.empties() || c.rises() && c.Amount < claim.Amount)
}
