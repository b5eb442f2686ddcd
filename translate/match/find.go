package match

import (
	"cmp"
	"slices"

	"github.com/cellarledger/cellarledger/ledger"
)

// finder holds one call of [Find]. A change is known by its place in changes.
type finder struct {
	Setting
	changes []Change
	// taken is true for the changes that have their job, or are contested.
	taken []bool

	// vessel numbers each change's vessel, and byVessel lists each vessel's changes.
	vessel   []int
	byVessel [][]int
	// commitSize counts the changes of each commit.
	commitSize map[int64]int
	// earlier and later link the changes that hardly come without each other. -1 is none.
	earlier, later []int

	candidates []*candidate
	listed     map[uint64]bool
	// marks and mark say which vessels the candidate at hand has: those with the current mark.
	marks []int
	mark  int
}

// candidate is changes that may be one job, in rising order.
type candidate struct {
	changes []int
	kind    ledger.Kind
	score   int
}

// Find returns the jobs among some changes, which must be in the order of their times.
// The operations get their changes first.
func Find(changes []Change, operations []Operation, setting Setting) Result {
	f := newFinder(changes, setting)
	jobs := f.bearOut(operations)
	f.generate()
	f.weighNeighbours()
	inferred, doubtful := f.assign()
	jobs = append(jobs, inferred...)
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.Changes[0], b.Changes[0]) })
	return Result{Jobs: jobs, Doubtful: doubtful}
}

func newFinder(changes []Change, setting Setting) *finder {
	f := &finder{
		Setting: setting, changes: changes, taken: make([]bool, len(changes)), vessel: make([]int, len(changes)),
		commitSize: map[int64]int{}, listed: map[uint64]bool{},
	}
	numbers := map[string]int{}
	for i := range changes {
		n, known := numbers[changes[i].Vessel]
		if !known {
			n = len(f.byVessel)
			numbers[changes[i].Vessel] = n
			f.byVessel = append(f.byVessel, nil)
		}
		f.vessel[i] = n
		f.byVessel[n] = append(f.byVessel[n], i)
		f.commitSize[changes[i].When.Commit]++
	}
	f.marks = make([]int, len(f.byVessel))
	return f
}

func (f *finder) points(s sign) int { return weights[s].points[f.Source] }

// within reports whether two changes are within the window of each other.
func (f *finder) within(i, j int) bool {
	return f.changes[i].When.Apart(f.changes[j].When) <= f.Window
}

// markVessels marks the vessels of some changes, and reports whether no two share one.
func (f *finder) markVessels(changes []int) (distinct bool) {
	f.mark++
	for _, i := range changes {
		if f.marked(i) {
			return false
		}
		f.marks[f.vessel[i]] = f.mark
	}
	return true
}

func (f *finder) marked(i int) bool { return f.marks[f.vessel[i]] == f.mark }

func (c *candidate) has(i int) bool {
	_, found := slices.BinarySearch(c.changes, i)
	return found
}
