package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cellarledger/cellarledger/bench/internal/process"
)

// site is a folder with a cellar.yaml.
type site string

func newSite(folder, config string) (site, error) {
	s := site(folder)
	return s, errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(s.file("cellar.yaml"), []byte(config), 0o600))
}

func (s site) file(name string) string { return filepath.Join(string(s), name) }

func (s site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, *program, append([]string{"--config", s.file("cellar.yaml")}, args...)...)
	cmd.Env = append(os.Environ(), "GOGC=") // The collector's settings are part of what is measured.
	return cmd
}

// answer is what a command printed, and what that took.
type answer struct {
	process.Cost
	printed []byte
}

func (a answer) lines() int { return bytes.Count(a.printed, []byte("\n")) }

// ask runs a command to its end.
func (s site) ask(ctx context.Context, args ...string) (answer, error) {
	var printed bytes.Buffer
	cmd := s.command(ctx, args...)
	cmd.Stdout = &printed
	cost, err := process.Measure(cmd)
	if err != nil {
		return answer{}, fmt.Errorf("cellar %s: %w", strings.Join(args, " "), err)
	}
	return answer{cost, printed.Bytes()}, nil
}
