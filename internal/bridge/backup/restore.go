package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// pieceBytes is how much goes into one commit. Kafka aborts a transaction after ten
// minutes, which years of events on a slow line would not fit.
const pieceBytes = 8 << 20

const findEmpty = "a restore needs an empty one, so configure another data_dir or ledger.url, or remove this log if it is of no more use"

// Restore copies the backup into an empty log, or into one where an earlier restore
// of it broke off. Until the last commit, which brings the state, the log is sealed.
// After each commit, progress is told how many events the log has.
func (f *File) Restore(ctx context.Context, log sink.Log, progress func(seq int64)) error {
	return f.restore(ctx, log, pieceBytes, progress)
}

func (f *File) restore(ctx context.Context, log sink.Log, pieceBytes int, progress func(int64)) error {
	// Before the claim, so as to displace no bridge, and after it, when nothing can change.
	if _, err := f.resumeAt(ctx, log); err != nil && !errors.Is(err, sink.ErrUnfinished) {
		return err
	}
	return asWriter(ctx, log, "restore", func(w sink.Writer) error {
		present, err := f.resumeAt(ctx, log)
		if err != nil {
			return err
		}
		var head ledger.Head
		var records []ledger.Record
		size := 0
		err = f.items(ctx, func(it item) error {
			if it.tag != tagEvent {
				return nil
			}
			record, err := head.Copy(it.value)
			switch {
			case err != nil:
				return f.damaged(err)
			case head.Seq == present.Seq && head.Hash != present.Hash:
				return errAnother
			case head.Seq <= present.Seq:
				return w.Append(ctx, sink.Batch{}) // That keeps the claim alive.
			}
			records, size = append(records, record), size+len(it.value)
			if size < pieceBytes {
				return nil
			}
			if err := commit(ctx, w, sink.Batch{Records: records, Entries: []sink.Entry{state.Restoring.Entry()}}); err != nil {
				return err
			}
			records, size = nil, 0
			progress(head.Seq)
			return nil
		})
		if err != nil {
			return err
		}
		if head.Hash != f.Head.Hash {
			return f.damaged(errors.New("it changed while it was being read"))
		}
		unsealed := append(slices.Clip(f.state.Entries), state.Seal("").Entry())
		return commit(ctx, w, sink.Batch{Records: records, Entries: unsealed, Outcomes: f.state.Outcomes})
	})
}

var errAnother = errors.New("the log holds a part of another backup: finish restoring that one; else " + findEmpty)

// resumeAt returns the head of a log that this backup may go into.
func (f *File) resumeAt(ctx context.Context, log sink.Log) (ledger.Head, error) {
	var seal state.Seal
	used := false
	status, err := dump(ctx, log, func(entry sink.Entry) error {
		if entry.Key == state.SealKey {
			seal = state.Seal(entry.Value)
		} else {
			used = true
		}
		return nil
	}, func(sink.Outcome) error {
		used = true
		return nil
	})
	switch {
	case err != nil:
		return ledger.Head{}, err
	case seal == state.Restoring && status.Head.Seq > f.Head.Seq:
		return ledger.Head{}, errAnother
	case seal == state.Restoring:
		return status.Head, nil
	case seal == "" && status.Head.Hash == f.Head.Hash:
		return ledger.Head{}, errors.New("the log has this backup's events already: if an earlier restore seemed to fail, it did finish")
	case status.Head.Seq > 0:
		return ledger.Head{}, fmt.Errorf("the log has a ledger that ends in event %d: %s", status.Head.Seq, findEmpty)
	case used:
		return ledger.Head{}, fmt.Errorf("a bridge or a command has begun a ledger in the log: %s", findEmpty)
	}
	return ledger.Head{}, nil
}
