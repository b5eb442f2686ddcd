package sqlitefile

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// rowsAtOnce is how many rows one statement inserts, which saves most of the driver's work for each.
	rowsAtOnce = 64
	// statementsAhead is how far a caller may get ahead of SQLite.
	statementsAhead = 32
)

// Loader inserts many rows, on another goroutine, while its caller makes the next ones.
type Loader struct {
	// filling has the rows of each statement that are still too few to send.
	filling map[string]*rows
	full    chan rows
	// stopped is closed when no more is inserted. Only then may err be read.
	stopped chan struct{}
	err     error
}

type rows struct {
	insert string
	width  int
	values []any
}

// Load inserts the rows that fill adds, and returns the file's first error or else that of fill.
// The file is not for fill to use. After an error, the caller must roll back.
func (f *File) Load(fill func(*Loader) error) (err error) {
	l := &Loader{filling: map[string]*rows{}, full: make(chan rows, statementsAhead), stopped: make(chan struct{})}
	go l.insertInto(f)
	defer func() {
		close(l.full)
		<-l.stopped
		err = cmp.Or(l.err, err)
	}()
	if err := fill(l); err != nil {
		return err
	}
	for _, rest := range l.filling {
		// Row by row, a statement is compiled in two lengths and no more.
		for row := range slices.Chunk(rest.values, rest.width) {
			l.send(rows{rest.insert, rest.width, row})
		}
	}
	return nil
}

// Add takes a row for an INSERT that has "(...)" in place of its values. The rows of one statement keep
// their order. The values must not change afterwards. With OR FAIL, SQLite needs no journal for each statement.
func (l *Loader) Add(insert string, row ...any) {
	r := l.filling[insert]
	if r == nil {
		r = &rows{insert: insert, width: len(row)}
		l.filling[insert] = r
	}
	r.values = append(r.values, row...)
	if len(r.values) == rowsAtOnce*r.width {
		l.send(*r)
		r.values = make([]any, 0, len(r.values))
	}
}

// Err returns the error that has stopped the inserts, if one has so far.
func (l *Loader) Err() error {
	select {
	case <-l.stopped:
		return l.err
	default:
		return nil
	}
}

func (l *Loader) send(r rows) {
	select {
	case l.full <- r:
	case <-l.stopped:
	}
}

func (l *Loader) insertInto(f *File) {
	defer close(l.stopped)
	for r := range l.full {
		row := ", (?" + strings.Repeat(", ?", r.width-1) + ")"
		all := strings.Repeat(row, len(r.values)/r.width)[1:]
		l.err = f.Exec(strings.Replace(r.insert, " (...)", all, 1), r.values...)
		if l.err != nil {
			return
		}
	}
}
