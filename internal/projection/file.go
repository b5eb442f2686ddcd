package projection

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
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
	defer f.close() // Also if the lock is not to be had.
	return openShared(f.path, func() error {
		ours := !f.moved()
		f.close()
		if ours {
			return dispose(f.path)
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
	// SQLite would let anyone read the file. An existing one is never opened
	// here, because closing it would drop this process's locks.
	if created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		created.Close()
	}
	identity, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f, err := connect(fileURL(path, "mode=rw"))
	if err != nil {
		return nil, err
	}
	f.path, f.identity = path, identity
	if err := f.setUp(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// openTemporary leaves nothing behind even after a crash: SQLite unlinks a
// database without a name as soon as it has made it.
func openTemporary() (*file, error) {
	f, err := connect("file:")
	if err == nil {
		if err = f.setUp(); err != nil {
			f.close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a projection, not even a temporary one: %w; let this user write to data_dir", err)
	}
	return f, nil
}

func (f *file) setUp() error {
	// A power cut may lose the last commits, which the log gives again.
	err := f.script("PRAGMA busy_timeout = 250; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216")
	if err != nil {
		return err
	}
	var version, objects int
	err = f.row("SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version", nil, &version, &objects)
	switch {
	case err != nil:
		return err
	case objects == 0:
		return f.script(fmt.Sprintf("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT", tables, formatVersion))
	case version != formatVersion:
		return fmt.Errorf("%w: it has format version %d", errDamaged, version)
	}
	_, err = f.position()
	return err
}

// moved reports whether the file was deleted or replaced since it was opened.
func (f *file) moved() bool {
	now, err := os.Stat(f.path)
	return f.path != "" && (err != nil || !os.SameFile(now, f.identity))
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

func connect(name string) (*file, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		db.Close()
		return nil, err
	}
	return &file{db: db, conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

func fileURL(path, options string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	// A Windows path begins with its drive, and needs the slash added.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}
