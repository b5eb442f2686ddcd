package servers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// completeMarker is written last. Conda and Python environments cannot be
// moved, so this file, not a rename, is what makes an install atomic.
const completeMarker = ".complete"

// CacheDir returns the folder that downloads are kept in: CELLAR_CACHE, or
// cellar-ledger in the user's cache folder. Root gets /var/cache/cellar-ledger
// if its own is closed to the unprivileged user that Postgres runs as.
func CacheDir() string {
	if dir := os.Getenv("CELLAR_CACHE"); dir != "" {
		if abs, err := filepath.Abs(dir); err == nil {
			return abs
		}
		return dir
	}
	base, err := os.UserCacheDir()
	switch {
	case isRoot() && (err != nil || !openToAll(base)):
		base = "/var/cache"
	case err != nil:
		base = os.TempDir()
	}
	return filepath.Join(base, "cellar-ledger")
}

// cached returns the folder of a cache entry, and whether it is complete.
func cached(name string) (dir string, complete bool) {
	dir = filepath.Join(CacheDir(), name)
	return dir, exists(filepath.Join(dir, completeMarker))
}

// cache returns the folder of a cache entry, after calling fill to create it
// unless it is complete. Of all the processes that ask at once, one fills it
// and the others wait.
func cache(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	dir, complete := cached(name)
	if complete {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", fmt.Errorf("%w; set CELLAR_CACHE to a writable folder", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()

	if _, complete := cached(name); complete {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", fmt.Errorf("clear an interrupted install: %w", err)
	}
	fmt.Fprintf(os.Stderr, "Installing %s into %s\n", name, filepath.Dir(dir))
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, completeMarker), nil, 0o644)
}

// run runs a program to its end. Its error quotes the last of the output.
func run(cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, lastLines(output))
	}
	return nil
}

func lastLines(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-20):], "\n")
}
