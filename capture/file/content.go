package file

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/sheet"
	"github.com/cellarledger/cellarledger/internal/base/wait"
)

const (
	// coarseClock is the most by which a file can change without a new time, as on FAT.
	coarseClock = 3 * time.Second
	// skew is how far the clock of a file server may be from ours.
	skew = time.Minute
)

// content is an export as it was read.
type content struct {
	export
	hash string
	// first and last are when these bytes were read.
	first, last time.Time

	// The rest is let go once the version is in the ledger.
	data   []byte
	book   *sheet.File
	tables map[string]*sheet.Table
	// refused is why it was not believed, and refusedFor the request that that was for.
	refused    error
	refusedFor string
}

func (e export) same(other export) bool {
	return e.path == other.path && e.Size() == other.Size() && e.ModTime().Equal(other.ModTime()) && os.SameFile(e.FileInfo, other.FileInfo)
}

// load reads an export, unless it is known to be as it was and has the hash that
// the caller has already. On Windows an editor cannot save while a file is open.
func (s *Source) load(e export, had string) (*content, error) {
	c, now := s.latest, time.Now()
	if c != nil && c.same(e) && c.last.Sub(c.first) > coarseClock && now.Sub(c.last) < skew && (c.data != nil || c.hash == had) {
		return c, nil
	}
	if !e.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is neither a file nor a folder: correct source.url", e.path)
	}
	data, err := sheet.Load(e.path)
	if err != nil {
		return nil, unreadable(e.path, err)
	}
	if info, err := os.Stat(e.path); err != nil || !e.same(export{e.path, info}) {
		return nil, beingWritten(e)
	}
	if hash := digest(data); c == nil || c.hash != hash || !c.same(e) {
		c = &content{export: e, hash: hash, first: now}
	}
	c.last, c.data, s.latest = now, data, c
	return c, nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

var errBeingWritten = errors.New("being written")

func beingWritten(e export) error {
	return fmt.Errorf("%s is %w: try again when it is saved", e.Name(), errBeingWritten)
}

func (c *content) release() { c.data, c.book, c.tables = nil, nil, nil }

func (c *content) isWorkbook() bool { return bytes.HasPrefix(c.data, []byte("PK\x03\x04")) }

// settle returns once a CSV file has stayed the same for so long. Nothing in one
// shows that it is complete, whereas a workbook has its index at the end.
func (s *Source) settle(ctx context.Context, c *content, quiet time.Duration) error {
	if c.isWorkbook() || c.last.Sub(c.first) >= quiet || time.Since(c.ModTime()) > quiet+skew {
		return nil
	}
	if err := wait.For(ctx, time.Until(c.first.Add(quiet))); err != nil {
		return err
	}
	info, err := os.Stat(c.path)
	if err != nil {
		return unreadable(c.path, err)
	}
	if again, err := s.load(export{c.path, info}, ""); err != nil || again == c {
		return err
	}
	return beingWritten(c.export)
}

// incomplete is the error of a version that is damaged or lacks what the last one had.
// A later export can take its place.
type incomplete struct{ error }

func (e incomplete) Unwrap() error { return e.error }

func (c *content) open() (err error) {
	if c.book == nil {
		c.tables = map[string]*sheet.Table{}
		if c.book, err = sheet.Open(c.data); err != nil {
			c.book = nil
			return incomplete{fmt.Errorf("%s: %w", c.Name(), err)}
		}
	}
	return nil
}

// table reads the sheet of that name. If only one table is wanted and the file has only
// one, names do not matter: a CSV file has none, and an export's may have its date.
func (s *Source) table(c *content, name string, wanted int) (*sheet.Table, error) {
	if err := c.open(); err != nil {
		return nil, err
	}
	sheets, o := c.book.Sheets(), s.sheetOptions(name)
	named := c.isWorkbook() && slices.ContainsFunc(sheets, func(own string) bool { return fold.Header(own) == fold.Header(name) })
	if named || len(sheets) != 1 || wanted > 1 {
		o.Sheet = name
	}
	if !c.isWorkbook() && o.Sheet != "" && name != s.ownName() {
		return nil, &capture.NoTableError{Table: name}
	}
	if c.tables[name] != nil {
		return c.tables[name], nil
	}
	t, err := c.book.Table(o)
	if _, missing := errors.AsType[*sheet.ChoiceError](err); missing {
		return nil, &capture.NoTableError{Table: name}
	} else if err != nil {
		return nil, incomplete{fmt.Errorf("%s: %w", c.Name(), err)}
	}
	c.tables[name] = t
	return t, nil
}

func (s *Source) sheetOptions(table string) sheet.Options {
	uses := map[string]Use{}
	for name, column := range s.settings.sought(table) {
		uses[fold.Header(name)] = max(uses[fold.Header(name)], column.Use)
	}
	use := func(header string) (Use, bool) {
		if use, ok := uses[fold.Header(header)]; ok {
			return use, true
		}
		name, _ := sheet.SplitHeader(header)
		use, ok := uses[fold.Header(name)]
		return use, ok
	}
	return sheet.Options{
		Decimal: s.settings.Decimal,
		Dates:   map[rune]sheet.Order{'d': sheet.DayFirst, 'm': sheet.MonthFirst}[s.settings.Dates],
		Known: func(header string) bool {
			_, mapped := use(header)
			return mapped || s.settings.Header != nil && s.settings.Header(header)
		},
		Label: func(header string) bool {
			if use, mapped := use(header); mapped && use != Any {
				return !use.numeric()
			}
			return s.settings.Label != nil && s.settings.Label(header)
		},
	}
}
