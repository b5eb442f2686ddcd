package mysql

import (
	"testing"

	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

func TestUnknownEventsAreGaps(t *testing.T) {
	for _, kind := range []replication.EventType{replication.WRITE_ROWS_EVENTv0, replication.NEW_LOAD_EVENT, 99} {
		txn := transaction{Begin: binlog.Begin{Open: true}}
		if err := txn.read(binlog.Event{Type: kind}); err != nil || !isGap(txn.fault) {
			t.Errorf("an event of type %d gave %v and the fault %v, want a gap", kind, err, txn.fault)
		}
	}
}
