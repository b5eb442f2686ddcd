package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/servers"
	"github.com/cellarledger/cellarledger/internal/sim/app"
	"github.com/cellarledger/cellarledger/ledger"
)

// Options say where the demo is shown, and for how long.
type Options struct {
	// Events receives the ledger as a table, and Guide what is said about it.
	Events, Guide io.Writer
	Log           *slog.Logger
	// Program is how the visitor calls `cellar`, for commands to paste.
	Program string
	Pace    time.Duration
	// For ends the demo this long after the ledger opens. Zero is never.
	For time.Duration
}

// Run shows the demo until ctx ends, which is no error. When it returns, its
// server has stopped and its files are gone.
func Run(ctx context.Context, options Options) (err error) {
	fmt.Fprintln(options.Guide, "Starting a private Postgres, a simulated cellar app and the bridge…")
	// The bridge warns of a source that would keep its log without limit.
	server, err := servers.StartDatabase(ctx, servers.Engine{Name: "postgres"}, "max_slot_wal_keep_size=1GB")
	if err != nil {
		return unlessEnded(ctx, err)
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	folder, err := os.MkdirTemp("", "cellar-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	return unlessEnded(ctx, show(ctx, server, filepath.Join(folder, "cellar.yaml"), options))
}

// show runs the app and the bridge side by side. The app waits for the opening
// balances, so that the story is in the ledger and not in the snapshot.
func show(ctx context.Context, server *servers.Server, configPath string, options Options) error {
	db, err := server.NewDatabase(ctx)
	if err != nil {
		return err
	}
	defer db.DB.Close()
	player, err := newPlayer(ctx, db.URL, options.Pace)
	if err != nil {
		return err
	}
	defer player.db.Close()
	cfg, err := configure(configPath, db.URL)
	if err != nil {
		return err
	}

	running, stop := context.WithCancel(ctx)
	defer stop()
	group, running := errgroup.WithContext(running)
	commits := make(chan []ledger.Record)
	group.Go(func() error {
		defer close(commits)
		err := bridge.Run(running, cfg, bridge.Options{Log: options.Log, OnCommit: func(records []ledger.Record) {
			select {
			case commits <- slices.Clone(records):
			case <-running.Done():
			}
		}})
		return unlessEnded(running, err)
	})
	screen := newScreen(options, cfg.Location, suggestions(options.Program, configPath, server.BinDir, db.URL))
	group.Go(func() error {
		return screen.follow(commits, func() {
			if options.For > 0 {
				time.AfterFunc(options.For, stop)
			}
			group.Go(func() error { return unlessEnded(running, player.play(running)) })
		})
	})
	return group.Wait()
}

// configure writes the example mapping with the source filled in, so that other
// commands need only --config. This app saves each job at once, so a short window
// does, and lets unlogged work show promptly.
func configure(path, url string) (*config.Config, error) {
	text := strings.NewReplacer("${CELLAR_SOURCE}", url, "window: 5s", "window: 500ms").Replace(string(app.Tanks.Mapping()))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return config.Load(path)
}
