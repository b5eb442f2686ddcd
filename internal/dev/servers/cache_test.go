package servers

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestCacheIsFilledOnceForManyCallers(t *testing.T) {
	t.Setenv("CELLAR_CACHE", t.TempDir())
	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			dir, err := cache(t.Context(), "entry", func(dir string) error {
				fills.Add(1)
				time.Sleep(50 * time.Millisecond)
				return os.MkdirAll(filepath.Join(dir, "bin"), 0o755)
			})
			if err != nil || !exists(filepath.Join(dir, "bin")) {
				t.Errorf("cache() = %q, %v, want a filled folder", dir, err)
			}
		})
	}
	callers.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times, want once", fills.Load())
	}
}

func TestCacheDiscardsAnInterruptedInstall(t *testing.T) {
	t.Setenv("CELLAR_CACHE", t.TempDir())
	interrupted := errors.New("interrupted")
	_, err := cache(t.Context(), "entry", func(dir string) error {
		return errors.Join(os.MkdirAll(filepath.Join(dir, "half"), 0o755), interrupted)
	})
	if !errors.Is(err, interrupted) {
		t.Fatalf("cache() = %v, want the install's error", err)
	}
	dir, err := cache(t.Context(), "entry", func(dir string) error { return os.Mkdir(dir, 0o755) })
	if err != nil || exists(filepath.Join(dir, "half")) {
		t.Errorf("cache() = %q, %v, want a fresh install", dir, err)
	}
}

func TestWhatCannotBeHadIsOneLineWithTheFix(t *testing.T) {
	t.Setenv("CELLAR_CACHE", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	for fix, err := range map[string]error{
		"PG_BIN":         Engine{Name: "postgres", Version: "1"}.Install(t.Context()),
		"mariadb-server": Engine{Name: "mariadb", Version: "1.0"}.Install(t.Context()),
		"OpenJDK 17":     InstallKafka(t.Context()),
	} {
		missing, ok := errors.AsType[*MissingError](err)
		if !ok || !strings.Contains(missing.Fix, fix) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want a MissingError of one line that mentions %s", err, fix)
		}
	}
}
