package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/cellarledger/cellarledger/sink/lake/internal/movements"
	"github.com/cellarledger/cellarledger/sink/lake/internal/store"
)

// Table is a Delta table in a folder.
type Table struct {
	location string
	log      store.Versions
	version  int64 // as of the last Load
}

var commitName = regexp.MustCompile(`^(\d{20})\.json$`)

// New returns the table at a location, without looking at it.
func New(files store.Store, location string) *Table {
	return &Table{location: location, log: store.Versions{
		Store: files, Folder: location + "/_delta_log", Format: "%020d.json", Pattern: commitName,
	}}
}

// Load returns the table's position, after creating the table if there is none.
func (t *Table) Load(ctx context.Context) (movements.Position, error) {
	version, commit, err := t.log.Newest(ctx)
	if err != nil {
		return movements.Position{}, err
	}
	t.version = version
	if version < 0 {
		t.version = 0
		return movements.Position{}, t.log.Create(ctx, 0, encode(creation()))
	}
	// Our own last commit vouches for all before it. Those after it are checked.
	for ; err == nil; commit, err = t.log.Read(ctx, version) {
		if at, ours, err := inspect(commit); err != nil {
			return at, fmt.Errorf("version %d: %w", version, err)
		} else if ours {
			return at, nil
		}
		version--
		if version < 0 {
			return movements.Position{}, fmt.Errorf("cellar-lake did not make it: %w", movements.ErrForeign)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return t.fromCheckpoint(ctx, version)
	}
	return movements.Position{}, err
}

// inspect returns the position of a commit of ours, and checks any other.
func inspect(commit []byte) (at movements.Position, ours bool, err error) {
	actions, err := decode(commit)
	if err != nil {
		return at, false, err
	}
	for _, a := range actions {
		if a.CommitInfo != nil && movements.HasPosition(a.CommitInfo.Position) {
			at, err = movements.ParsePosition(a.CommitInfo.Position)
			return at, true, err
		}
		if err := a.check(); err != nil {
			return at, false, err
		}
	}
	return at, false, nil
}

// Append commits a file and the position after it, on top of what Load saw. It
// fails with fs.ErrExist if anyone has committed since.
func (t *Table) Append(ctx context.Context, file movements.File, to movements.Position) error {
	if err := t.log.Store.Create(ctx, t.location+"/"+file.Name, file.Data); err != nil {
		return err
	}
	return t.log.Create(ctx, t.version+1, encode(addition(file, to)))
}
