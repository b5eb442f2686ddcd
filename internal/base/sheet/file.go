package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// errEmpty says that a file or a sheet holds nothing.
var errEmpty = errors.New("it is empty")

// ChoiceError says that it is not clear which sheet of a workbook is meant.
// The caller adds how to name one.
type ChoiceError struct {
	// Asked is the sheet that does not exist. If it is empty, all of Sheets would fit.
	Asked  string
	Sheets []string
}

func (e *ChoiceError) Error() string {
	if e.Asked != "" {
		return fmt.Sprintf("it has no sheet %q, only %s", e.Asked, quoted(e.Sheets))
	}
	return fmt.Sprintf("each of the sheets %s could be the one", quoted(e.Sheets))
}

func quoted(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(list, ", ")
}

// Parse returns the one table of a file. It goes by what the bytes are, whatever the file was called.
func Parse(data []byte, o Options) (*Table, error) {
	book, err := Open(data)
	if err != nil {
		return nil, err
	}
	if sheets := book.Sheets(); o.Sheet != "" || len(sheets) == 1 {
		return book.Table(o)
	}
	return book.choose(o)
}

// File is a file whose sheets are read as they are asked for.
type File struct {
	// workbook is nil for a CSV file.
	workbook *workbook
	text     string
}

// Open finds out what kind of file it is given.
func Open(data []byte) (*File, error) {
	switch {
	case len(data) > maxBytes:
		return nil, errBytes
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		w, err := openWorkbook(data)
		return &File{workbook: w}, err
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		if bytes.Contains(data, []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00")) {
			return nil, errors.New("it is a workbook with a password: save a copy without one")
		}
		return nil, otherFormat("a workbook in the old xls format")
	case bytes.HasPrefix(data, []byte("%PDF-")):
		return nil, otherFormat("a PDF")
	}
	text, err := decode(data)
	return &File{text: text}, err
}

func otherFormat(what string) error {
	return fmt.Errorf("it is %s: save the table as xlsx or CSV", what)
}

// Sheets names the sheets that are not hidden. A CSV file has one, whose name is empty.
func (b *File) Sheets() (names []string) {
	if b.workbook == nil {
		return []string{""}
	}
	for _, s := range b.workbook.sheets {
		if !s.hidden {
			names = append(names, s.name)
		}
	}
	return names
}

// Table reads the sheet that the options name, hidden or not, or else the first.
func (b *File) Table(o Options) (*Table, error) {
	if b.workbook == nil {
		g, err := readCSV(b.text, o)
		if err != nil {
			return nil, err
		}
		return g.table(o)
	}
	sheets := b.workbook.sheets
	i := slices.IndexFunc(sheets, func(s tab) bool { return s.name == o.Sheet || o.Sheet == "" && !s.hidden })
	if i < 0 {
		i = slices.IndexFunc(sheets, func(s tab) bool { return fold.Header(s.name) == fold.Header(o.Sheet) })
	}
	if i < 0 {
		return nil, &ChoiceError{Asked: o.Sheet, Sheets: b.Sheets()}
	}
	var t *Table
	g, err := b.workbook.read(sheets[i])
	if err == nil {
		t, err = g.table(o)
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", sheets[i].name, err)
	}
	t.Sheet, t.from1904 = sheets[i].name, b.workbook.from1904
	return t, nil
}

// choose returns the only sheet that fits. If none does, it returns the closest,
// of which the caller can say what it lacks.
func (b *File) choose(o Options) (*Table, error) {
	var fitting []string
	var closest, chosen *Table
	failure := errEmpty
	for _, o.Sheet = range b.Sheets() {
		t, err := b.Table(o)
		switch {
		case errors.Is(err, errEmpty):
		case errors.Is(err, errNoHeader):
			failure = err
		case err != nil:
			return nil, err
		case t.fits():
			fitting, chosen = append(fitting, t.Sheet), t
		case closest == nil || t.known() > closest.known():
			closest = t
		}
	}
	switch {
	case len(fitting) > 1:
		return nil, &ChoiceError{Sheets: fitting}
	case chosen != nil:
		return chosen, nil
	case closest != nil:
		return closest, nil
	}
	return nil, failure
}

func (t *Table) fits() bool {
	switch {
	case len(t.Rows) == 0:
		return false
	case t.options.Fits != nil:
		return t.options.Fits(t)
	case t.options.Known != nil:
		return t.known() >= 2
	}
	return len(t.Columns) >= 2
}

func (t *Table) known() (n int) {
	for _, c := range t.Columns {
		if t.options.knows(c.Header) {
			n++
		}
	}
	return n
}

func (o Options) knows(header string) bool {
	const longest = 100
	return o.Known != nil && header != "" && len(header) <= longest && o.Known(header)
}
