package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/servers/servertest"
)

// patience is how long anything may take before it counts as hanging.
const patience = 3 * time.Minute

var seed = flag.Uint64("seed", 1, "the seed of the crew's work and of the moments to crash at")

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores can run at once.
	// The command line is parsed later, and wins.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	servertest.Main(m)
}

// program returns the path of cellar.
func program(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the built program")
	}
	path, err := build()
	must(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("CELLAR_BIN"); path != "" {
		return filepath.Abs(path)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Beside the test binary, `go test` clears it away.
	path := filepath.Join(filepath.Dir(self), "cellar")
	if _, err := goTool("build", "-o", path, "../cmd/cellar"); err != nil {
		return "", err
	}
	return path, dependOnSources()
})

// dependOnSources lists the program's folders. `go test` notes what a test reads,
// so it then gives no cached result for a program that has changed.
func dependOnSources() error {
	folders, err := goTool("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "../cmd/cellar")
	if err != nil {
		return err
	}
	for folder := range strings.Lines(folders) {
		if _, err := os.ReadDir(strings.TrimSpace(folder)); err != nil {
			return err
		}
	}
	return nil
}

func goTool(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(output), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a condition.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
