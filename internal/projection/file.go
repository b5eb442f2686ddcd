package projection

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
)

// patience is how long to wait for another process that shows no progress. It
// may be paused, so after that we do without the shared file.
var patience = 15 * time.Second

// sideFiles are the endings of the files that make up one SQLite database.
var sideFiles = []string{"", "-wal", "-shm"}

// openFile opens the shared file at path or, failing that, a temporary one.
func openFile(path string) (*file, error) {
	return openShared(path, func() error { return nil })
}

// replace closes the file and opens what then stands at its path. Before that
// it disposes of the file, unless another process has already done so.
func (f *file) replace(dispose func(path string) error) (*file, error) {
	defer f.Close() // Also if the lock is not to be had.
	return openShared(f.Path, func() error {
		ours := !f.Moved()
		f.Close()
		if ours {
			return dispose(f.Path)
		}
		return nil
	})
}

// openShared calls first and opens path, under a lock that keeps processes from
// creating and removing the file at the same time.
func openShared(path string, first func() error) (*file, error) {
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return openTemporary()
	}
	unlock, held := lockPath(path)
	defer unlock()
	if !held || first() != nil {
		return openTemporary()
	}
	f, err := openAt(path)
	if damaged(err) && Remove(path) == nil {
		f, err = openAt(path)
	}
	if err != nil {
		return openTemporary()
	}
	return f, nil
}

func lockPath(path string) (unlock func(), held bool) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	lock := flock.New(path + ".lock")
	held, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { lock.Close() }, held
}

func openAt(path string) (*file, error) {
	opened, err := sqlitefile.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{File: opened}
	if err := f.setUp(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func openTemporary() (*file, error) {
	f, err := openAt("")
	if err != nil {
		return nil, failure{err, "cannot make a projection, not even a temporary one: %v; let this user write to data_dir, and check its free space"}
	}
	return f, nil
}

func (f *file) setUp() error {
	// A power cut may lose the last commits, which the log gives again.
	err := f.Script("PRAGMA busy_timeout = 250; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216")
	if err != nil {
		return err
	}
	var version, objects int
	err = f.Row("SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version", nil, &version, &objects)
	switch {
	case err != nil:
		return err
	case objects == 0:
		return f.Script(fmt.Sprintf("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT", tables, formatVersion))
	case version != formatVersion:
		return fmt.Errorf("%w: it has format version %d", errDamaged, version)
	}
	_, err = f.position()
	return err
}

// Remove deletes a SQLite file with its side files, if it is there.
func Remove(path string) error {
	for _, ending := range sideFiles {
		if err := os.Remove(path + ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
