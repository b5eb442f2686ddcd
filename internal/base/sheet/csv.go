package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/charset"
	"github.com/cellarledger/cellarledger/internal/base/fold"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode returns the text of a file with Unix line ends.
func decode(data []byte) (string, error) {
	text := charset.Decode(data)
	start := bytes.ToLower(bytes.TrimSpace([]byte(text[:min(len(text), 1024)])))
	controls := 0
	for _, b := range start {
		if b < '\t' {
			controls++
		}
	}
	switch {
	case controls > 2 && controls > len(start)/100 && bytes.ContainsAny(start, "\x01\x02\x03\x04\x05\x06\x07\x08"), controls > len(start)/3:
		return "", otherFormat("neither text nor a workbook")
	case slices.ContainsFunc([]string{"<?xml", "<html", "<!doctype", "<table"}, func(tag string) bool { return bytes.HasPrefix(start, []byte(tag)) }):
		return "", otherFormat("a web page or XML, whatever its name")
	}
	return lineEnds.Replace(text), nil
}

func readCSV(text string, o Options) (*grid, error) {
	var separator rune
	first, _, _ := strings.Cut(text, "\n")
	if hint, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); ok && hint != "" && strings.ContainsAny(hint[:1], ",;\t|:~^") {
		separator, text = rune(hint[0]), text[len(first):]
	} else {
		separator = findSeparator(text, o)
	}
	// The fields of a row are not counted until it has been read whole.
	if strings.Count(text, string(separator)) > 2*maxCells {
		return nil, errCells
	}
	g, err := split(text, separator, false, maxRows+probed)
	if errors.Is(err, csv.ErrBareQuote) {
		g, err = split(text, separator, true, maxRows+probed)
	}
	var malformed *csv.ParseError
	if errors.As(err, &malformed) {
		return nil, fmt.Errorf("line %d has a quotation mark that is not closed where its cell ends: close it or remove it", malformed.StartLine)
	}
	return g, err
}

// findSeparator takes the one that gives the best header, and then the most rows
// of one width. The comma comes last, since it may be a decimal one.
func findSeparator(text string, o Options) rune {
	const sample = 64 << 10
	text = strings.TrimLeft(text, "\n")
	best, bestScore := ',', []int{0, 0}
	for _, separator := range "\t;|," {
		g, _ := split(text[:min(len(text), sample)], separator, true, probed)
		score, widths := []int{0, 0}, map[int]int{}
		for _, l := range g.lines {
			if l.fields > 1 {
				widths[l.fields]++
				score[0], score[1] = max(score[0], l.known(o)-1), max(score[1], widths[l.fields])
			}
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}

// split returns the rows that it has read, even with an error. Lenient allows the
// likes of 2" valve in a cell without quotes.
func split(text string, separator rune, lenient bool, mostRows int) (*grid, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.LazyQuotes, r.TrimLeadingSpace = lenient, separator != '\t'
	g, cells := &grid{separator: separator, unended: !strings.HasSuffix(text, "\n")}, 0
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return g, nil
		} else if err != nil {
			return g, err
		}
		number, _ := r.FieldPos(0)
		l := line{number: int32(number), fields: len(record)}
		for i, field := range record {
			// Leniency would let an unclosed quote swallow the rows after it.
			if lenient && strings.Contains(field, "\n") && (strings.ContainsRune(field, separator) || strings.HasSuffix(field, "\n")) {
				return g, &csv.ParseError{StartLine: number, Err: csv.ErrQuote}
			}
			if cell := textCell(withoutTextGuard(field)); cell.Kind != Empty {
				cell.line, cell.column = l.number, int32(i)
				l.cells = append(l.cells, cell)
			}
		}
		if len(l.cells) > 0 {
			g.lines = append(g.lines, l)
		}
		cells += len(l.cells)
		if cells > maxCells {
			return g, errCells
		} else if len(g.lines) > mostRows {
			return g, errRows
		}
	}
}

// withoutTextGuard takes off what exports put around a text to keep a spreadsheet from
// reading it: ="007", or an apostrophe before a sign.
func withoutTextGuard(field string) string {
	switch {
	case len(field) >= 3 && strings.HasPrefix(field, `="`) && strings.HasSuffix(field, `"`):
		return field[2 : len(field)-1]
	case len(field) >= 2 && field[0] == '\'' && strings.ContainsAny(field[1:2], "=+-@"):
		return field[1:]
	}
	return field
}

// errorTexts are what spreadsheet programs write for a formula that failed, folded.
var errorTexts = strings.Fields(`#div0 #na #name #null #num #ref #value #spill #calc #error
	#nv #wert #bezug #zahl #nom #valeur #nombre #valor #nd #valore #rif #nome`)

func textCell(text string) Cell {
	text = clean(text)
	switch {
	case text == "":
		return Cell{}
	case text[0] == '#' && (slices.Contains(errorTexts, fold.Header(text)) && strings.ToUpper(text) == text || strings.HasPrefix(text, "###")):
		return Cell{Text: text, Kind: Error}
	}
	return Cell{Text: text, Kind: Text}
}
