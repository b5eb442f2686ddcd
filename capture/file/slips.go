package file

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/versions"
)

// Two slips leave a file that looks whole: a cut within its last figure, and a sort of
// one column without the others. Each shows only against the version before.

// ending is how a CSV file ends: a hash of its last row but for the last cell, and that cell.
type ending struct {
	Row  string `json:"row"`
	Cell string `json:"cell"`
}

// noteEnding leaves the ending zero unless the last column is read.
func (x *extract) noteEnding(columns []column) {
	const longest = 80
	last := len(x.table.Columns) - 1
	if x.table.Sheet != "" || len(x.table.Rows) == 0 || !slices.ContainsFunc(columns, func(c column) bool { return c.at == last }) {
		return
	}
	cells := x.table.Rows[len(x.table.Rows)-1].Cells
	var row []byte
	for _, cell := range cells[:last] {
		row = strconv.AppendQuote(row, cell.Text)
	}
	x.Ending = ending{Row: digest(row), Cell: fmt.Sprintf("%.*s", longest, cells[last].Text)}
}

// cutShort reports whether a file has lost its final line end, and some of the cell before it.
func (now shape) cutShort(was shape) bool {
	return now.Unended && !was.Unended && now.Ending.Row == was.Ending.Row &&
		now.Ending.Cell != was.Ending.Cell && strings.HasPrefix(was.Ending.Cell, now.Ending.Cell)
}

// noteParts sums the hashes of each row's place and, apart from that, of its other
// cells. The sum is the same however the two are paired.
func (x *extract) noteParts(columns []column) {
	if len(x.layout.Places) == 0 {
		return
	}
	var sum uint64
	var place, rest []byte
	for _, row := range x.rows {
		place, rest = append(place[:0], 'p'), append(rest[:0], 'r')
		for i, c := range columns {
			if slices.Contains(x.layout.Places, c.name) {
				place = append(append(place, row[i].Text...), 0)
			} else {
				rest = append(append(rest, row[i].Text...), 0)
			}
		}
		a, b := sha256.Sum256(place), sha256.Sum256(rest)
		sum += binary.BigEndian.Uint64(a[:]) + binary.BigEndian.Uint64(b[:])
	}
	x.Parts = strconv.FormatUint(sum, 16)
}

// fewestShuffled is how many places must have each other's amounts for that to be a slip.
const fewestShuffled = 3

// shuffled reports whether a table has the rows that it had, under each other's places.
// Amounts that went to an empty place do not count, since that is everyday work.
func (x *extract) shuffled(was shape, selection capture.Selection, known func(capture.Row) bool) bool {
	if x.Parts == "" || x.Parts != was.Parts {
		return false
	}
	traded := 0
	for _, row := range x.rows {
		holds := slices.ContainsFunc(selection.Columns, func(name string) bool {
			value := row[slices.Index(selection.Columns, name)]
			return x.layout.Columns[name].Use == Amount && value.Type != capture.Null && value.Text != "0"
		})
		switch {
		case known(row):
		case holds:
			traded++
		default: // For each place that was emptied, an empty one was filled.
			traded--
		}
	}
	return traded >= fewestShuffled
}

// logsWork reports whether a version has a new row in a log, which may account for anything.
func logsWork(request versions.Request, tables [][]capture.Row) bool {
	for i, q := range request.Queries {
		if q.ChangesOnly && slices.ContainsFunc(tables[i], func(row capture.Row) bool { return !request.Known(i, row) }) {
			return true
		}
	}
	return false
}
