package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// chartSide is the width and height of the box that the path is drawn in.
	chartSide   = 1000
	marksShown  = 200
	labelsShown = 5
)

// chart is a vessel's volume over time. Places are shares of its width and height,
// so that it fits any screen and its lettering keeps its size.
type chart struct {
	Path          string
	Levels, Times []axisMark
	Marks         []mark
	// Omitted counts the earlier dips and adjusts that have no mark.
	Omitted int

	from, until time.Time
	low, high   ledger.Volume
}

type axisMark struct {
	At    float64
	Label string
}

type mark struct {
	X, Y float64
	// Sort is dip, adjust or unexplained.
	Sort, Title string
	Seq         int64
}

// newChart returns nil for a vessel that has never held wine.
func newChart(lines []*line, vessel card, until time.Time, words render.Words) *chart {
	lines = slices.DeleteFunc(slices.Clone(lines), (*line).Undone)
	// A reopened balance is booked after the work that has its time.
	if at := slices.IndexFunc(lines, func(l *line) bool { return l.Kind == ledger.KindOpeningBalance }); at > 0 && lines[0].EventTime.Equal(lines[at].EventTime) {
		lines = slices.Concat(lines[at:at+1], lines[:at], lines[at+1:])
	}
	first := slices.IndexFunc(lines, func(l *line) bool { return l.Change != 0 })
	if first < 0 {
		return nil
	}
	lines = lines[first:]
	if last := lines[len(lines)-1].EventTime; last.After(until) {
		until = last
	}
	margin := max(time.Minute, until.Sub(lines[0].EventTime)/40)
	c := &chart{from: lines[0].EventTime.Add(-margin), until: until.Add(margin / 2), high: *cmp.Or(vessel.Capacity, new(ledger.Litre))}
	books, book := make([]ledger.Volume, len(lines)), ledger.Volume(0)
	for i, l := range lines {
		book += l.Change
		books[i], c.low, c.high = book, min(c.low, book), max(c.high, book)
	}
	c.scale(words)

	var path strings.Builder
	fmt.Fprintf(&path, "M0 %.1f", chartSide*c.y(0))
	for i, l := range lines {
		x := c.x(l.EventTime)
		if l.Change != 0 {
			fmt.Fprintf(&path, "H%.1fV%.1f", chartSide*x, chartSide*c.y(books[i]))
		}
		m, day := mark{X: x, Y: c.y(books[i]), Seq: l.Seq}, l.EventTime.In(words.Zone).Format(dayLayout)
		switch {
		case l.dips(vessel.ID):
			m.Sort, m.Y, m.Title = "dip", c.y(l.Reading.Volume), fmt.Sprintf("%s: a dip of %s", day, words.Unit.Amount(l.Reading.Volume))
		case l.Kind == ledger.KindAdjust:
			m.Sort, m.Title = "adjust", fmt.Sprintf("%s: an adjust of %s, %s", day, words.Unit.Amount(l.Change), l.Reason)
			if l.Open() {
				m.Sort = "unexplained"
			}
		default:
			continue
		}
		c.Marks = append(c.Marks, m)
	}
	c.Path, c.Omitted = fmt.Sprintf("%sH%d", &path, chartSide), max(0, len(c.Marks)-marksShown)
	c.Marks = c.Marks[c.Omitted:]
	return c
}

// Area is the path, closed along the line of no wine.
func (c *chart) Area() string { return fmt.Sprintf("%sV%.1fZ", c.Path, chartSide*c.y(0)) }

func (c *chart) x(t time.Time) float64 { return float64(t.Sub(c.from)) / float64(c.until.Sub(c.from)) }

func (c *chart) y(v ledger.Volume) float64 { return 1 - shareOf(v-c.low, c.high-c.low) }

// scale widens the range of volumes to round figures, and labels both axes.
func (c *chart) scale(words render.Words) {
	size := words.Unit.Size()
	least := float64(c.high-c.low) / labelsShown / size
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	steps := []float64{1, 2, 5, 10}
	step := size * power * steps[slices.IndexFunc(steps, func(s float64) bool { return s*power >= least || s == 10 })]
	level := func(n float64) ledger.Volume { return ledger.Volume(math.Round(n * step)) }
	// Half a millilitre is only the rounding of a round figure.
	first, last := math.Floor((float64(c.low)+0.5)/step), math.Ceil((float64(c.high)-0.5)/step)
	c.low, c.high = level(first), level(last)
	for n := first; n <= last; n++ {
		c.Levels = append(c.Levels, axisMark{c.y(level(n)), rounded(words.Unit, level(n))})
	}

	layout, span := "Jan 2006", c.until.Sub(c.from)
	switch {
	case span < 24*time.Hour:
		layout = "15:04"
	case span < 5*24*time.Hour:
		layout = "Mon 15:04"
	case span < 300*24*time.Hour:
		layout = "2 Jan"
	}
	for _, at := range []float64{0.125, 0.375, 0.625, 0.875} {
		c.Times = append(c.Times, axisMark{at, c.from.Add(time.Duration(at * float64(span))).In(words.Zone).Format(layout)})
	}
}
