package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/sink"
)

// tidyWithin is how long it may take to leave a log in order, even after a signal.
const tidyWithin = 15 * time.Second

// Move is like [Take], but first shuts the writer out and seals the log. So the file
// has the last commit that there will ever be, and the ledger cannot go on in two
// places. If no file comes of it, the seal is taken off again.
func Move(ctx context.Context, log sink.Log, path string) (m Manifest, err error) {
	saved, err := state.Load(ctx, log)
	switch {
	case err != nil:
		return Manifest{}, err
	case saved.Head.Seq == 0:
		return Manifest{}, errNoEvents
	case saved.Seal() != "": // By an earlier move, whose file may be in use by now.
		return Take(ctx, log, path)
	}
	sealed := false
	err = create(path, func(out io.Writer) error {
		sealed = true // A commit that fails may yet have happened.
		if err := seal(ctx, log, state.Moved); err != nil {
			return err
		}
		m, err = write(ctx, log, out)
		return err
	})
	if err == nil || !sealed {
		return m, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyWithin)
	defer cancel()
	if seal(ctx, log, "") != nil {
		return Manifest{}, fmt.Errorf("%w; the log may be left sealed, so run the same command again", err)
	}
	return Manifest{}, fmt.Errorf("%w; the ledger has not moved, and `cellar run` carries on with it", err)
}

func seal(ctx context.Context, log sink.Log, s state.Seal) error {
	return asWriter(ctx, log, "backup --move", func(w sink.Writer) error {
		return commit(ctx, w, sink.Batch{Entries: []sink.Entry{s.Entry()}})
	})
}

func asWriter(ctx context.Context, log sink.Log, command string, work func(sink.Writer) error) error {
	host, _ := os.Hostname()
	w, err := log.Acquire(ctx, sink.Claim{Writer: rand.Text(), Holder: fmt.Sprintf("cellar %s on %s, pid %d", command, host, os.Getpid())})
	if err != nil {
		return err
	}
	err = work(w)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyWithin)
	defer cancel()
	_ = w.Close(ctx) // At worst the claim is left to go stale.
	if errors.Is(err, sink.ErrFenced) {
		return fmt.Errorf("%w: stop every bridge, standby and command that uses this log", err)
	}
	return err
}

func commit(ctx context.Context, w sink.Writer, batch sink.Batch) error {
	if err := w.Append(ctx, batch); err != nil {
		return err
	}
	return w.Commit(ctx)
}
