package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

var errNoEvents = errors.New("the ledger has no events, so there is nothing to back up: check the configuration's data_dir and ledger")

// Take writes a backup to a new file, without disturbing the log's writer. The file
// appears whole and synced, or not at all.
func Take(ctx context.Context, log sink.Log, path string) (m Manifest, err error) {
	err = create(path, func(out io.Writer) error {
		m, err = write(ctx, log, out)
		return err
	})
	return m, err
}

func write(ctx context.Context, log sink.Log, out io.Writer) (Manifest, error) {
	e, err := newEncoder(out)
	if err != nil {
		return Manifest{}, err
	}
	m := Manifest{Taken: time.Now().UTC().Truncate(time.Second)}
	status, err := dump(ctx, log, func(entry sink.Entry) error {
		if entry.Key != state.SealKey {
			return e.put(item{tagEntry, entry.Key, entry.Value})
		}
		if seal := state.Seal(entry.Value); seal != state.Moved {
			return seal.Err()
		}
		return nil // It is the log that is sealed, not the ledger.
	}, func(outcome sink.Outcome) error {
		return e.put(item{tagOutcome, outcome.Key, outcome.Body})
	})
	if err != nil {
		return Manifest{}, err
	}
	if status.Head.Seq == 0 {
		return Manifest{}, errNoEvents
	}

	m.Head = status.Head
	m.LeftOut, err = readChain(ctx, log, m.Head, func(event *ledger.Event, data []byte) error {
		m.Site = event.Site
		return e.put(item{tag: tagEvent, value: data})
	})
	if err != nil {
		return Manifest{}, err
	}
	manifest, err := json.Marshal(m)
	if err == nil {
		err = e.put(item{tag: tagManifest, value: manifest})
	}
	if err != nil {
		return Manifest{}, err
	}
	return m, e.finish()
}

func dump(ctx context.Context, log sink.Log, each func(sink.Entry) error, answered func(sink.Outcome) error) (sink.Status, error) {
	if dumper, can := log.(sink.Dumper); can {
		return dumper.Dump(ctx, each, answered)
	}
	return sink.Status{}, errors.New("this kind of log cannot be copied")
}

// create never replaces a file. After a loss, a nightly job would else put a new
// ledger's first day in the place of the only copy of the old one.
func create(path string, fill func(io.Writer) error) error {
	if err := vacant(path); err != nil {
		return err
	}
	dir := filepath.Dir(path)
	draft, err := os.CreateTemp(dir, filepath.Base(path)+".*.part") // Its mode is 0600.
	if err != nil {
		return fmt.Errorf("cannot write into %s (%w): name a file in a folder that exists, and that this user may write to", dir, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := fill(draft); err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close(), vacant(path)); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // Not every system can sync a folder.
		folder.Close()
	}
	return nil
}

func vacant(path string) error {
	_, err := os.Lstat(path)
	switch {
	case err == nil:
		return fmt.Errorf("%s exists, and a backup replaces nothing: give each its own name, such as one with the date", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}
