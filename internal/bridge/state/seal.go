package state

import (
	"errors"
	"fmt"

	"github.com/cellarledger/cellarledger/sink"
)

// SealKey is the entry that keeps every bridge and command from writing to a log.
const SealKey = "bridge/seal"

// Seal says why a log may not be written to. It is empty if it may.
type Seal string

// The seals.
const (
	// Moved is on a log whose ledger goes on in another.
	Moved Seal = "moved"
	// Restoring is on a log that has only some of a backup's events, and none of its state.
	Restoring Seal = "restoring"
)

// ErrSealed marks the error of a [Seal].
var ErrSealed = errors.New("this log is sealed")

// Entry puts the seal on a log or, if it is empty, takes any seal off.
func (s Seal) Entry() sink.Entry {
	if s == "" {
		return sink.Entry{Key: SealKey}
	}
	return sink.Entry{Key: SealKey, Value: []byte(s)}
}

// Err says what the seal means and what to do, or is nil for none.
func (s Seal) Err() error {
	switch s {
	case "":
		return nil
	case Moved:
		return fmt.Errorf("%w, as `cellar backup --move` has moved its ledger: point the configuration at the log that the backup was restored into", ErrSealed)
	case Restoring:
		return fmt.Errorf("%w, as a restore into it has not finished: run `cellar restore` again, which carries on", ErrSealed)
	}
	return fmt.Errorf("%w (%.40q) by a later release: use that one", ErrSealed, string(s))
}

// Seal returns the log's seal.
func (s *Saved) Seal() Seal { return Seal(s.Entries[SealKey]) }
