package versions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// Reader reads the current version of some tables. An audit may call it while a
// stream does, so it must be safe for concurrent use.
type Reader interface {
	// Read gives the rows of one consistent version, each with the index of its
	// query, and passes on row's error. The receiver keeps the rows, and returns at
	// once. A log of work comes in the order in which it was done, where that is
	// known. If Read fails, the rows that it gave do not count.
	Read(ctx context.Context, request Request, row func(table int, row capture.Row) error) (Version, error)
}

// Request says what to read.
type Request struct {
	Queries []Query
	// After is the Mark of the last version that was read. If it is empty, the
	// newest version is wanted.
	After string
	// Rows says that the rows are wanted even if the version is still that one.
	Rows bool
	// Known reports whether a query's table had just this row in that version.
	Known func(table int, row capture.Row) bool
}

// Query is a table to read. It has bounds only if [Feed.Recent] is set, and they
// count only where the key is one column of numbers.
type Query struct {
	capture.Selection
	// Floor, if set, is the lowest key to read. It is a plain decimal.
	Floor string
	// Newest, if set, is how many rows to read: those with the highest keys.
	Newest int
}

// Bounds returns the SQL that ends a SELECT for the query, given its key as SQL spells it.
func (q Query) Bounds(key string) string {
	switch {
	case q.Newest > 0:
		return fmt.Sprintf(" ORDER BY %s DESC LIMIT %d", key, q.Newest)
	case plainDecimal.MatchString(q.Floor):
		return fmt.Sprintf(" WHERE %s >= %s", key, q.Floor)
	}
	return ""
}

// Version describes what was read.
type Version struct {
	// Time is when the version was made or, if that is unknown, when reading began.
	Time time.Time
	// Seen is when reading began, if that is not Time.
	Seen time.Time
	// Label begins the version's position, for people: "poll", or a file's name.
	Label string
	// Of says whose version it is, such as a database's name. It may be empty. If
	// it is another than at the snapshot, that is a capture gap.
	Of string
	// Mark is for the reader to know the version again. It is stored with the
	// checkpoint whenever it changes, is short, and may be empty.
	Mark string
	// Unchanged says that the version is still the request's After, and that no rows were given.
	Unchanged bool
	// More says that a later version is waiting, as in a folder of exports.
	More bool
	// Server and Checks are for [capture.Health], and may be empty.
	Server string
	Checks []capture.Check
}

// Passing marks a reader's error as one that may go away, such as a server that
// is down or a file that is half written. A stream waits such errors out.
func Passing(err error) error {
	if err == nil {
		return nil
	}
	return transient{error: err}
}

// Busy marks a passing error as one that should be over in a moment, such as a lock
// of the app's. The reading is tried again for some seconds, in a snapshot too.
func Busy(err error) error { return transient{error: err, busy: true} }

type transient struct {
	error
	busy bool
}

func (p transient) Unwrap() error { return p.error }

func mayPass(err error) bool {
	_, is := errors.AsType[transient](err)
	return is
}
