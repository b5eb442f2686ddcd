package sink

import (
	"fmt"

	"github.com/cellarledger/cellarledger/ledger"
)

// ForeignError reports a record among the events that no writer of the ledger made.
// It is a [ledger.ErrNotEvent]. Reading can go on from the next offset.
type ForeignError struct {
	// Log names the file or topic.
	Log    string
	Offset int64
	Cause  error
}

func (e *ForeignError) Error() string {
	return fmt.Sprintf("the record at offset %d of %s is %v: %v; find what else writes there, and stop it", e.Offset, e.Log, ledger.ErrNotEvent, e.Cause)
}

func (e *ForeignError) Unwrap() []error { return []error{ledger.ErrNotEvent, e.Cause} }
