package match

import (
	"cmp"
	"slices"
)

// mostRivals is how many of a change's best candidates are held against each other.
const mostRivals = 24

// assigner hands the changes to the candidates.
type assigner struct {
	*finder
	// of lists, for each change, the best candidates that have it.
	of [][]*candidate
}

// assign takes the candidates best first. One that is too close to call gets nothing, and
// keeps its changes from every worse candidate.
func (f *finder) assign() (jobs []Job, doubtful []bool) {
	slices.SortStableFunc(f.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(len(b.changes), len(a.changes)), slices.Compare(a.changes, b.changes))
	})
	a := assigner{f, make([][]*candidate, len(f.changes))}
	for _, c := range f.candidates {
		for _, i := range c.changes {
			if len(a.of[i]) < mostRivals {
				a.of[i] = append(a.of[i], c)
			}
		}
	}
	doubtful = make([]bool, len(f.changes))
	for _, c := range f.candidates {
		if c.score < doubt || !a.free(c) {
			continue
		}
		if c.score < threshold {
			set(doubtful, c)
			continue
		}
		if a.isSeveral(c) {
			c.score = 0
			continue
		}
		rivals := a.rivalsOf(c)
		set(f.taken, c)
		if len(rivals) == 0 {
			jobs = append(jobs, Job{Changes: c.changes, Operation: -1, Kind: c.kind, Score: c.score})
			continue
		}
		set(doubtful, c)
		for _, rival := range rivals {
			set(f.taken, rival)
			set(doubtful, rival)
		}
	}
	return jobs, doubtful
}

func set(flags []bool, c *candidate) {
	for _, i := range c.changes {
		flags[i] = true
	}
}

func (a assigner) free(c *candidate) bool {
	return !slices.ContainsFunc(c.changes, func(i int) bool { return a.taken[i] })
}

// isSeveral reports whether four fifths of a candidate are smaller jobs. These always add up
// together too, so that it does says nothing, however many points its tanks have earned.
func (a assigner) isSeveral(c *candidate) bool {
	jobs, inJob := 0, map[int]bool{}
	isPart := func(other *candidate) bool {
		return other.score >= threshold && len(other.changes) < len(c.changes) && !a.leavesOut(other) &&
			!slices.ContainsFunc(other.changes, func(i int) bool { return inJob[i] || !c.has(i) })
	}
	for _, i := range c.changes {
		if at := slices.IndexFunc(a.of[i], isPart); at >= 0 {
			jobs++
			for _, j := range a.of[i][at].changes {
				inJob[j] = true
			}
		}
	}
	return jobs > 1 && 5*len(inJob) >= 4*len(c.changes)
}

// rivalsOf returns the candidates that want some of c's changes, and explain the cellar about as well.
func (a assigner) rivalsOf(c *candidate) (rivals []*candidate) {
	seen := map[*candidate]bool{c: true}
	for _, i := range c.changes {
		for _, other := range a.of[i] {
			if other.score <= c.score-margin || seen[other] {
				continue
			}
			seen[other] = true
			if a.free(other) && a.contests(other, c) {
				rivals = append(rivals, other)
			}
		}
	}
	return rivals
}

// contests reports whether a rival is as good as c, counting what each leaves for another job.
func (a assigner) contests(rival, c *candidate) bool {
	onlyRival, onlyOwn := without(rival, c), without(c, rival)
	if len(onlyRival) == 0 || len(onlyOwn) == 0 {
		return false // They are one job, with or without a further vessel.
	}
	besideOwn, besideRival := a.bestBeside(c, onlyRival[0]), a.bestBeside(rival, onlyOwn[0])
	// It makes no difference which of a tank's two equal falls went where.
	if a.sameWine(rival, c) || besideOwn != nil && a.sameWine(rival, besideOwn) {
		return false
	}
	return c.score+worth(besideOwn) < rival.score+worth(besideRival)+margin
}

// worth is how far a candidate is above no job at all.
func worth(c *candidate) int {
	if c == nil {
		return 0
	}
	return c.score - threshold + 1
}

func without(c, other *candidate) []int {
	return slices.DeleteFunc(slices.Clone(c.changes), other.has)
}

// bestBeside returns the best job that a change can still have beside a candidate, or nil.
func (a assigner) bestBeside(c *candidate, change int) *candidate {
	for _, other := range a.of[change] {
		if other.score >= threshold && a.free(other) && !slices.ContainsFunc(other.changes, c.has) {
			return other
		}
	}
	return nil
}

// sameWine reports whether two candidates change the same vessels by the same litres.
func (a assigner) sameWine(one, other *candidate) bool {
	key := func(c *candidate) (sum uint64) {
		for _, i := range c.changes {
			sum += scramble(scramble(uint64(a.vessel[i])) + uint64(a.changes[i].Amount))
		}
		return sum
	}
	return key(one) == key(other)
}
