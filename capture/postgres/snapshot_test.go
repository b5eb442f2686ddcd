package postgres_test

import (
	"errors"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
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

func TestAWriterThatIsDisplacedBeforeItsSnapshotLeavesItsSuccessorsSlot(t *testing.T) {
	oneEngine(t, func(t *testing.T, engine servers.Engine) {
		fenced := errors.New("fenced")
		// The successor takes its snapshot before the writer asks, or between the answer and the drop.
		for _, answers := range [][]error{{fenced}, {nil, fenced}} {
			c := newCellar(t, engine)
			c.Start()
			var from capture.Checkpoint
			options := c.Options
			options.StillWriter = func() (answer error) {
				if from.Position == "" {
					from = c.Start()
				}
				answer, answers = answers[0], answers[1:]
				return answer
			}
			paused, err := open(options)
			c.Must(err)
			if _, err = paused.Snapshot(c.Ctx, c.Tables, func(capture.Change) error { return nil }); !errors.Is(err, fenced) {
				t.Fatalf("got %v, want %v", err, fenced)
			}
			c.Must(paused.Close())
			c.Exec("INSERT INTO work VALUES (2, 20)")
			c.Expect(from, "insert work 2 20")
		}
	})
}
