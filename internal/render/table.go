package render

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// maxCellWidth keeps one long note from pushing a table off the screen.
const maxCellWidth = 100

// widths does not follow the locale, so that a table is the same everywhere.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

type column struct {
	title string
	right bool
	// optional leaves the column out if it is empty at the first flush.
	optional bool
	// whole exempts the column from maxCellWidth.
	whole bool
	// width starts as the least that the column has, and grows with its cells.
	width int
}

// table holds rows until it is flushed, to find the widths. It can be flushed
// again and again: the heading is printed once, and columns never shrink.
type table struct {
	out     *bufio.Writer
	columns []column
	// rows has nil for a rule.
	rows   [][]string
	headed bool
}

func newTable(out *bufio.Writer, columns []column) *table { return &table{out: out, columns: columns} }

func (t *table) add(row []string) {
	for i, text := range row {
		c := &t.columns[i]
		if row[i] = Text(text); !c.whole {
			row[i] = widths.Truncate(row[i], maxCellWidth, "…")
		}
		if text != "" {
			c.width, c.optional = max(c.width, widths.StringWidth(row[i])), false
		}
	}
	t.rows = append(t.rows, row)
}

// rule draws a line under the figures so far.
func (t *table) rule() { t.rows = append(t.rows, nil) }

func (t *table) flush() {
	if !t.headed && len(t.rows) > 0 {
		t.headed = true
		titles := make([]string, len(t.columns))
		for i := range t.columns {
			c := &t.columns[i]
			titles[i], c.width = c.title, max(c.width, len(c.title))
		}
		t.write(titles)
	}
	for _, row := range t.rows {
		t.write(row)
	}
	t.rows = t.rows[:0]
}

func (t *table) write(row []string) {
	var line strings.Builder
	for i, c := range t.columns {
		switch {
		case c.optional:
			continue
		case row == nil && c.right:
			line.WriteString(strings.Repeat("─", c.width))
		case row == nil:
			line.WriteString(strings.Repeat(" ", c.width))
		case c.right:
			line.WriteString(widths.FillLeft(row[i], c.width))
		default:
			line.WriteString(widths.FillRight(row[i], c.width))
		}
		line.WriteString("  ")
	}
	fmt.Fprintln(t.out, strings.TrimRight(line.String(), " "))
}
