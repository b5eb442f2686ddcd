package render

import (
	"bufio"
	"bytes"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/cellarledger/cellarledger/internal/base/show"
)

// maxCellWidth keeps one long note from pushing a table off the screen.
const maxCellWidth = 100

// widths does not follow the locale, so that a table is the same everywhere.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

func widthOf(text string) int {
	if show.Plain(text) {
		return len(text)
	}
	return widths.StringWidth(text)
}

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
		row[i] = show.Text(text)
		if !c.whole && len(row[i]) > maxCellWidth {
			row[i] = widths.Truncate(row[i], maxCellWidth, "…")
		}
		if text != "" {
			c.width, c.optional = max(c.width, widthOf(row[i])), false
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
	line := t.out.AvailableBuffer()
	fill := func(with string, n int) {
		line = append(line, strings.Repeat(with, max(0, n))...) // Runs of spaces allocate nothing.
	}
	for i, c := range t.columns {
		switch {
		case c.optional:
			continue
		case row == nil && c.right:
			fill("─", c.width)
		case row == nil:
			fill(" ", c.width)
		case c.right:
			fill(" ", c.width-widthOf(row[i]))
			line = append(line, row[i]...)
		default:
			line = append(line, row[i]...)
			fill(" ", c.width-widthOf(row[i]))
		}
		fill(" ", 2)
	}
	_, _ = t.out.Write(append(bytes.TrimRight(line, " "), '\n')) // An error stays in the buffer.
}
