package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/poll"
)

// usualPoll is the pause between two readings of a source that has no log, and
// shortestPoll the least that may be asked of the app.
const (
	usualPoll    = 10 * time.Second
	shortestPoll = 100 * time.Millisecond
)

func pollInterval(into *time.Duration) reader {
	return func(n *node) error {
		if err := interval(into)(n); err != nil || *into == 0 || *into >= shortestPoll {
			return err
		}
		return n.errorf("it would keep the app's database busy: give at least %s, such as %s", shortestPoll, usualPoll)
	}
}

// sqliteAddress takes what follows "sqlite:" for a path, with no options and no escapes.
func sqliteAddress(n *node, path string) (sourceAddress, error) {
	if rest, slashed := strings.CutPrefix(path, "//"); path == "" || slashed && !strings.HasPrefix(rest, "/") {
		return sourceAddress{}, n.errorf("it names no file: write sqlite:cellar.db, or sqlite:/folder/cellar.db")
	} else if slashed {
		path = rest
	}
	return sourceAddress{text: path, scheme: "sqlite", public: "sqlite:" + path}, nil
}

func (c *Config) openSQLite(options capture.Options, path string) (capture.Source, error) {
	if path[0] == '~' {
		return nil, errors.New("its path begins with ~, which only a shell understands: write ${HOME}")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.dir, path)
	}
	options.URL = "sqlite:" + path
	return poll.Open(options, cmp.Or(c.Source.Poll, usualPoll))
}

// AsCaptured returns the configuration under which a checkpoint can be followed. That
// is c, unless `source.poll` has been turned on or off since.
func (c *Config) AsCaptured(at capture.Checkpoint) *Config {
	if at.Position == "" || poll.Wrote(at) == (c.Source.Poll > 0) {
		return c
	}
	earlier := *c
	earlier.Source.Poll = 0
	if poll.Wrote(at) {
		earlier.Source.Poll = usualPoll
	}
	return &earlier
}
