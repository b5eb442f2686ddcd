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
	"time"

	sites "github.com/cellarledger/cellarledger/internal/site"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
)

// site is a generated ledger.
type site struct {
	program, folder string
	shape           ledgertest.Shape
	config          *config.Config
}

// answer is what a command printed, and what that took.
type answer struct {
	printed   []byte
	wall, cpu time.Duration
}

func openSite(ctx context.Context, program, root string, size float64) (*site, error) {
	s := &site{program: program, folder: filepath.Join(root, fmt.Sprintf("size-%.4g", size)), shape: ledgertest.Large(size)}
	if _, err := os.Stat(s.folder); err != nil {
		progress("writing a ledger of about %d postings", s.shape.Postings)
		if err := s.generate(ctx); err != nil {
			return nil, err
		}
	}
	var err error
	s.config, err = config.Load(filepath.Join(s.folder, "cellar.yaml"))
	return s, err
}

// about gives its size, as counted in the ledger.
func (s *site) about(ctx context.Context) (string, error) {
	a, err := s.ask(ctx, "sql", "--csv", `SELECT format('%,d vessels with %,d postings in %,d events',
		(SELECT count(*) FROM cellar_vessels), (SELECT count(*) FROM cellar_movements), (SELECT max(seq) FROM cellar_events)) AS size`)
	return strings.Trim(strings.TrimPrefix(string(a.printed), "size"), "\"\n"), err
}

// generate makes the folder under another name, so that one which is there is whole.
func (s *site) generate(ctx context.Context) error {
	draft := s.folder + ".new"
	path := filepath.Join(draft, "cellar.yaml")
	err := errors.Join(os.RemoveAll(draft), os.MkdirAll(draft, 0o700), os.WriteFile(path, []byte("site: "+ledgertest.Site+"\ntimezone: Europe/Berlin\n"), 0o600))
	if err != nil {
		return err
	}
	c, err := config.Load(path)
	if err != nil {
		return err
	}
	log, err := sites.OpenLog(c)
	if err != nil {
		return err
	}
	if err := errors.Join(ledgertest.Fill(ctx, log, s.shape), log.Close()); err != nil {
		return err
	}
	return os.Rename(draft, s.folder)
}

func (s *site) ask(ctx context.Context, args ...string) (answer, error) {
	var printed, said bytes.Buffer
	cmd := exec.CommandContext(ctx, s.program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.folder, &printed, &said
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return answer{}, fmt.Errorf("cellar %s: %w\n%s", strings.Join(args, " "), err, &said)
	}
	return answer{printed.Bytes(), time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

// best asks three times, and returns the quickest answer.
func (s *site) best(ctx context.Context, args ...string) (best answer, err error) {
	for i := range 3 {
		a, err := s.ask(ctx, args...)
		if err != nil {
			return answer{}, err
		}
		if i == 0 || a.wall < best.wall {
			best = a
		}
	}
	return best, nil
}
