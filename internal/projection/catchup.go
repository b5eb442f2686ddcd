package projection

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

var (
	errDiverged  = errors.New("the log does not have the projection's last event")
	errRoundOver = errors.New("the round is over")
	errReached   = errors.New("the goal is reached")
)

// CatchUp takes in everything that was committed before it was called. It stops
// at an event that does not follow the chain. Progress survives an error.
func (s *Store) CatchUp(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catchUp(ctx)
}

func (s *Store) catchUp(ctx context.Context) error {
	status, err := s.log.Status(ctx)
	if err != nil {
		return err
	}
	// A file may need several cures in a row, but none of them twice.
	for cures := 0; ; cures++ {
		err := s.follow(ctx, status.Head)
		if err == nil || cures == 3 {
			return s.explain(err)
		}
		if err := s.switchFile(err); err != nil {
			return s.explain(err)
		}
	}
}

// switchFile changes to another file if that can help, and otherwise returns the error.
func (s *Store) switchFile(err error) error {
	switch {
	case errors.Is(err, errDiverged):
		return s.replaceFile(setAside)
	case damaged(err):
		return s.replaceFile(Remove)
	case sqlitefile.Code(err) != 0 && s.file.Path != "":
		if sqlitefile.Code(err) != sqlite3.SQLITE_READONLY {
			slog.Warn("the projection cannot be written, so a temporary one is built", "file", s.file.Path, "cause", err)
		}
		s.file.Path = ""
		return s.replaceFile(Remove)
	}
	return err
}

// follow runs rounds until the file has reached the goal.
func (s *Store) follow(ctx context.Context, goal ledger.Head) error {
	if s.file.Moved() {
		if err := s.replaceFile(Remove); err != nil {
			return err
		}
	}
	at, err := s.file.position()
	if err != nil {
		return err
	}
	if at.head.Seq != goal.Seq || at.head.Hash != goal.Hash {
		described := map[subjectKey]subject{}
		for at, err = s.round(ctx, goal, described); errors.Is(err, errRoundOver); at, err = s.round(ctx, goal, described) {
			slog.Info("reading the ledger", "event", at.head.Seq, "of", max(goal.Seq, at.head.Seq))
		}
	}
	switch {
	case err != nil:
		return err
	case at.head.Seq < goal.Seq:
		return fmt.Errorf("%w: the log ends at event %d, but its writer committed %d", ledger.ErrBrokenChain, at.head.Seq, goal.Seq)
	case at.head.Seq == goal.Seq && at.head.Hash != goal.Hash:
		return fmt.Errorf("%w: event %d is not the one that its writer committed", ledger.ErrBrokenChain, goal.Seq)
	}
	s.head = at.head
	return nil
}

// round takes in one batch, in one transaction. It reads the position under the
// write lock, so it starts wherever another process has stopped.
func (s *Store) round(ctx context.Context, goal ledger.Head, described map[subjectKey]subject) (position, error) {
	if err := s.file.lock(ctx); err != nil {
		return position{}, err
	}
	defer s.file.Script("ROLLBACK") //nolint:errcheck // After a commit there is nothing to roll back.
	at, err := s.file.position()
	if err != nil {
		return position{}, err
	}
	b := &batch{
		began: time.Now(), from: at, at: at, goal: goal, lean: s.lean,
		postings: map[holding][]posting{}, days: map[int64][]change{}, subjects: described,
	}
	var ended error // The events before it are committed, whatever it is.
	err = s.file.Load(func(rows *sqlitefile.Loader) error {
		b.rows = rows
		ended = b.fill(ctx, s.log)
		return nil
	})
	if err == nil && b.at != at {
		err = b.commit(s.file, !errors.Is(ended, errRoundOver))
	}
	if err != nil {
		return position{}, err
	}
	return b.at, ended
}

// read finds the batch's last event in the log from offset on, and adds those after it.
func (b *batch) read(ctx context.Context, log sink.Log, offset int64) error {
	found := b.at.head.Seq == 0
	err := log.Read(ctx, offset, false, func(stored sink.Stored) error {
		switch {
		case found && b.at.head.Seq >= b.goal.Seq:
			return errReached // What lies beyond the writer's head may be a stranger's.
		case found:
			return b.add(stored)
		}
		found = sha256.Sum256(stored.Data) == b.at.head.Hash
		if found {
			b.at.offset = stored.Offset
		} else if e, err := ledger.Decode(stored.Data); err != nil || e.Seq >= b.at.head.Seq {
			return errDiverged
		}
		return nil
	})
	switch {
	case err == nil && !found:
		return errDiverged
	case errors.Is(err, errReached):
		return nil
	}
	return err
}

// lock begins a write transaction. It waits as long as whoever has the lock gets on.
func (f *file) lock(ctx context.Context) error {
	var seen position
	for since := time.Now(); ctx.Err() == nil; {
		err := f.Script("BEGIN IMMEDIATE")
		if sqlitefile.Code(err) != sqlite3.SQLITE_BUSY || time.Since(since) > patience {
			return err
		}
		if at, err := f.position(); err == nil && at != seen {
			seen, since = at, time.Now()
		}
	}
	return ctx.Err()
}
