package mysql

import (
	"slices"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// An XA transaction is logged in two pieces: its rows when it is prepared, and
// later a bare commit or rollback. Checkpoints say nothing of those in between.
// If a commit comes whose rows this connection has not seen, it looks back for them.

// settle returns the transaction whose changes take effect with t. As a rule that is t.
func (s *stream) settle(t *transaction) (*transaction, error) {
	if t.xa == 0 {
		return t, nil
	}
	prepared := s.prepared[t.xid]
	delete(s.prepared, t.xid)
	switch {
	case t.xa == xaCommit && prepared != nil:
		return prepared, nil
	case t.xa == xaCommit:
		prepared, err := s.lookBack(t)
		if err != nil {
			return t, err
		}
		return prepared, nil
	case prepared != nil:
		prepared.changes.close()
	}
	if t.xa == xaPrepare {
		s.prepared[t.xid] = t
	}
	return new(transaction), nil
}

func (s *stream) forgetPrepared() {
	for _, t := range s.prepared {
		t.changes.close()
	}
	clear(s.prepared)
}

// lookBack reads the first piece of an XA transaction. Its locks have kept the
// definitions of its tables as they were.
func (s *stream) lookBack(commit *transaction) (*transaction, error) {
	files, err := s.control.logFiles()
	if err != nil {
		return nil, err
	}
	for _, end := range slices.Backward(files) {
		if end.File == commit.start.File {
			end = commit.start
		} else if commit.start.Before(end) {
			continue
		}
		found, err := s.lastPrepared(commit.xid, startOf(end.File), end, nil)
		if err != nil {
			return nil, err
		}
		if found != nil {
			if found, err = s.lastPrepared(commit.xid, found.start, found.end, s.watch); found == nil && err == nil {
				err = errAstray
			}
			return found, err
		}
	}
	return nil, gap("an XA transaction committed at %s, and the binlog with its rows was purged: "+
		"keep binlogs for longer than a transaction stays prepared", commit.start)
}

func (s *stream) lastPrepared(xid string, from, to binlog.Place, w *watch) (last *transaction, err error) {
	r, err := s.source.openLog(s.life, s.control.server, from)
	if err != nil {
		return nil, err
	}
	defer r.close()
	for r.At.Before(to) {
		t, err := r.next(to, w)
		if err != nil {
			return nil, err
		}
		if t != nil && t.xa == xaPrepare && t.xid == xid {
			last = t
		}
	}
	return last, nil
}
