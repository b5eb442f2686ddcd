package lineage

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/internal/projection"
)

// Index answers questions of lineage from a projection. It is safe for concurrent
// use, and many processes may share its file.
type Index struct {
	store         *projection.Store
	leastPatience int64

	mu   sync.Mutex
	file *file
}

// Path returns the name of the file that goes with a projection's.
func Path(projectionPath string) string { return projectionPath + ".lineage" }

// Open opens or creates the index at path. If path is empty or cannot be written,
// the index is a temporary one. The store remains the caller's to close.
func Open(path string, store *projection.Store) (*Index, error) {
	x := &Index{store: store, leastPatience: leastPatience}
	if err := x.open(path); err != nil {
		return nil, err
	}
	return x, nil
}

// Close releases the file.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.file.Close()
}

// CatchUp takes in what the projection had at its own latest CatchUp. Questions
// do so themselves, so calling it only chooses when the work is done.
func (x *Index) CatchUp(ctx context.Context) error {
	return x.ask(ctx, func(*file, int64) error { return nil })
}

// open takes another file, and keeps the one it has if that fails.
func (x *Index) open(path string) error {
	f, err := openFile(path)
	if damaged(err) && projection.Remove(path) == nil {
		f, err = openFile(path)
	}
	if err != nil {
		if f, err = openFile(""); err != nil {
			return fmt.Errorf("cannot make a file for compositions, not even a temporary one: %w; let this user write to data_dir", err)
		}
	}
	if x.file != nil {
		x.file.Close()
	}
	x.file = f
	return nil
}

// ask catches up, and runs a query on a file that stands still at event upTo. If
// the file fails, the query runs again on another, so it must start afresh.
func (x *Index) ask(ctx context.Context, query func(f *file, upTo int64) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	attempt := func(path string, reopen bool) error {
		if reopen {
			if err := x.open(path); err != nil {
				return err
			}
		}
		if err := x.catchUp(ctx); err != nil {
			return err
		}
		return x.file.Transact("BEGIN", func() error {
			upTo, err := x.followed(ctx)
			if err != nil {
				return err
			}
			return query(x.file, upTo)
		})
	}
	path := x.file.Path
	err := attempt(path, x.file.Moved())
	if damaged(err) {
		x.file.Close()
		if path == "" || projection.Remove(path) != nil {
			path = ""
		}
		err = attempt(path, true)
	}
	if unavailable(err) {
		slog.Warn("the file of compositions cannot be written, so a temporary one is built", "file", path, "cause", err)
		err = attempt("", true)
	}
	if sqlitefile.Code(err) != 0 || damaged(err) {
		return fmt.Errorf("the file of compositions (%s): %w; check the disk and its free space, or run `cellar rebuild`", path, err)
	}
	return err
}
