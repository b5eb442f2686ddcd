package postgres_test

import (
	"errors"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/servers"
)

func TestADisplacedSnapshotLeavesItsSuccessorsSlot(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		c := newCellar(t, engine)
		paused, err := open(c.Options)
		c.Must(err)
		defer paused.Close()
		var from capture.Checkpoint
		fenced := errors.New("fenced")
		_, err = paused.Snapshot(c.Ctx, c.Tables, func(capture.Change) error {
			from = c.Start()
			return fenced
		})
		if !errors.Is(err, fenced) {
			t.Errorf("got %v, want %v", err, fenced)
		}
		c.Exec("INSERT INTO work VALUES (2, 20)")
		c.Expect(from, "insert work 2 20")
	})
}
