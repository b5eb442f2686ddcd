package web

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
)

// The measures of a diagram, in the units of its view box.
const (
	diagramWidth = 1110
	// sideRoom is for the labels of the first and last stage.
	sideRoom   = 185
	headRoom   = 34
	wineHeight = 240
	nodeWidth  = 8
	// leastSlot is the room that a label needs, and nodeGap what lies between two.
	leastSlot = 30
	nodeGap   = 8
	// A label is broken into lines of lineLetters, and never cut short.
	lineLetters = 20
	lineHeight  = 14
)

// diagram is a trace as bands that flow from stage to stage.
type diagram struct {
	Width, Height int
	Heads         []axisMark
	Boxes         []*box
	Bands         []ribbon
}

type box struct {
	X, Y, Height float64
	// Label has no lines for wine that only passes on its way in or out.
	Label            []string
	Volume, VesselID string
	// LabelX and LabelY place the label, whose lines end there if Before is set.
	LabelX, LabelY float64
	Before         bool
	Sort           string

	// in and out are how much of its height has bands already.
	in, out float64
}

type ribbon struct {
	Path, Sort string
}

// newDiagram returns nil for wine that has not moved.
func newDiagram(t lineage.Trace, words render.Words) *diagram {
	stages := stagesOf(t)
	if len(stages) < 2 {
		return nil
	}
	d, scale := &diagram{Width: diagramWidth}, wineHeight/float64(t.Volume)
	var before []*box
	for i, s := range stages {
		x := float64(sideRoom + i*(diagramWidth-2*sideRoom-nodeWidth)/(len(stages)-1))
		if i > 0 {
			d.Heads = append(d.Heads, axisMark{x + nodeWidth/2, s.time.In(words.Zone).Format(dayLayout)})
		}
		var boxes []*box
		y := float64(headRoom)
		for _, n := range s.nodes {
			b := &box{X: x, Height: max(1, scale*float64(n.volume)), LabelX: x + nodeWidth + 7, Before: i == 0, Volume: rounded(words.Unit, n.volume), Sort: n.sort()}
			if b.Before {
				b.LabelX = x - 7
			}
			slot := b.Height
			if n.rank == held || i == 0 || i == len(stages)-1 {
				b.Label = wrapped(n.label(words))
				slot = max(slot, float64(leastSlot+lineHeight*(len(b.Label)-1)))
			}
			b.VesselID = n.VesselID
			b.Y, b.LabelY = y+(slot-b.Height)/2, y+(slot-float64(lineHeight*(len(b.Label)+1)))/2-2
			for j, part := range n.from {
				if part >= 1 {
					d.join(before[j], b, scale*part)
				}
			}
			boxes, y = append(boxes, b), y+slot+nodeGap
		}
		before, d.Boxes, d.Height = boxes, append(d.Boxes, boxes...), max(d.Height, int(y))
	}
	return d
}

func (d *diagram) join(from, to *box, height float64) {
	x0, x1, y0, y1, drawn := from.X+nodeWidth, to.X, from.Y+from.out, to.Y+to.in, max(0.4, height)
	from.out, to.in = from.out+height, to.in+height
	middle, sort := (x0+x1)/2, to.Sort
	if from.Sort == "coming" {
		sort = from.Sort
	}
	d.Bands = append(d.Bands, ribbon{fmt.Sprintf("M%.1[1]f %.1[4]fC%.1[2]f %.1[4]f %.1[2]f %.1[5]f %.1[3]f %.1[5]fV%.1[6]fC%.1[2]f %.1[6]f %.1[2]f %.1[7]f %.1[1]f %.1[7]fZ",
		x0, middle, x1, y0, y1, y1+drawn, y0+drawn), sort})
}

// sort names a node's colour.
func (n *node) sort() string {
	if n.rank == gone && outsideOrder(n.Account) > 0 {
		return "lost"
	}
	return [...]string{"coming", "held", "gone"}[n.rank]
}

func (n *node) label(words render.Words) string {
	switch {
	case n.rank == coming:
		how, _, _ := strings.Cut(words.Source(n.Account), ",")
		return capital(how)
	case n.rank == gone:
		return capital(words.Sink(n.Account))
	case n.others > 0:
		return show.Count(n.others, "other vessel")
	}
	return n.Vessel
}

// wrapped breaks a label between words, and within a word that is longer than a line.
func wrapped(label string) (lines []string) {
	for word := range strings.FieldsSeq(label) {
		if last := len(lines) - 1; last >= 0 && runewidth.StringWidth(lines[last]+" "+word) <= lineLetters {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(runewidth.Wrap(word, lineLetters), "\n")...)
		}
	}
	return lines
}
