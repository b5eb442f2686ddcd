// Package built provides cellar, built from this tree, for the tests that run it from outside.
package built

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const source = "github.com/cellarledger/cellarledger/cmd/cellar"

// Path returns the program that CELLAR_BIN names, or else builds it once.
var Path = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("CELLAR_BIN"); path != "" {
		return filepath.Abs(path)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	// Beside the test binary, `go test` clears it away.
	path := filepath.Join(filepath.Dir(self), "cellar")
	if _, err := Go("build", "-o", path, source); err != nil {
		return "", err
	}
	return path, dependOnSources()
})

// dependOnSources lists the program's folders. `go test` notes what a test reads,
// so it then gives no cached result for a program that has changed.
func dependOnSources() error {
	folders, err := Go("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", source)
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

// Go runs the go tool, and returns its output.
func Go(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(output), nil
}
