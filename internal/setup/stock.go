package setup

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Stock is the app's own stock report, for all vessels or a few.
type Stock struct {
	// File is its name, for messages.
	File  string
	Lines []StockLine
	// Unitless says that the figures were taken for litres, for want of a unit.
	Unitless bool

	byName map[string]int
}

// StockLine is what a report says of one vessel. Slack is how far rounding may have taken it off.
type StockLine struct {
	Vessel        string
	Litres, Slack float64
}

// line returns the line about a vessel, or -1. A report may say more of it than its name, as in "T1 (steel)".
func (s *Stock) line(name string) int {
	if s.byName == nil {
		s.index()
	}
	if at, ok := s.byName[plainName(name)]; ok {
		return at
	}
	return -1
}

func plainName(name string) string {
	return fold.Name(strings.Join(strings.Fields(untranslated(name)), " "))
}

var nameParts = pattern(`\s+[-–:/]\s+|\s*[()\[\]]\s*|/`)

func (s *Stock) index() {
	s.byName = map[string]int{}
	for i, line := range s.Lines {
		for _, part := range nameParts().Split(plainName(line.Vessel), -1) {
			if _, twice := s.byName[part]; twice {
				s.byName[part] = -1
			} else {
				s.byName[part] = i
			}
		}
	}
	for i, line := range s.Lines {
		s.byName[plainName(line.Vessel)] = i
	}
	delete(s.byName, "")
}

// evidence scores how many of the report's names a column holds. It is 0 without a report.
func (s *Stock) evidence(c *column) float64 {
	if s == nil || c == nil || len(c.counts) == 0 || !c.isText() && !c.isWhole() {
		return 0
	}
	found := 0
	for value := range c.counts {
		if s.line(value) >= 0 {
			found++
		}
	}
	if found == 0 {
		return 0
	}
	// Small numbers are in many columns.
	return (3 + 3*min(1, ratio(found, len(s.Lines)))) * (1 - points(!c.worded, 0.7))
}

// goalFor returns the report's figures for some vessels, or nil if it names none of them.
func (s *Stock) goalFor(names []string) *goal {
	if s == nil {
		return nil
	}
	g := &goal{want: slices.Repeat([]float64{math.NaN()}, len(names)), slack: make([]float64, len(names))}
	lines, times := collect(names, s.line), map[int]int{}
	for _, at := range lines {
		times[at]++
	}
	found := false
	for v, at := range lines {
		if at >= 0 && times[at] == 1 { // A name that two vessels have is no evidence on either.
			g.want[v], g.slack[v], found = s.Lines[at].Litres, s.Lines[at].Slack, true
		}
	}
	if !found {
		return nil
	}
	return g
}

// lists reports whether a goal has a figure for a vessel. It is false for no goal.
func (g *goal) lists(vessel int) bool { return g != nil && !math.IsNaN(g.want[vessel]) }

// scaleFor returns the size of a unit, in litres, that takes a tally closest to the goal.
func (g *goal) scaleFor(t tally) float64 {
	var ratios []float64
	for v, want := range g.want {
		if want > 0 && t.net[v] > 0 {
			ratios = append(ratios, want/t.net[v])
		}
	}
	return best(sizes, func(size float64) float64 {
		exact := len(filter(ratios, func(r float64) bool { return math.Abs(r/size-1) < 0.005 }))
		return float64(exact) + 1/(2+math.Abs(math.Log(cmp.Or(median(ratios), 1)/size)))
	})
}

func (t tally) times(factor float64) tally { return newTally(len(t.net)).plus(t, factor) }
