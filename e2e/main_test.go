package e2e

import (
	"flag"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/e2e/internal/built"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// patience is how long anything may take before it counts as hanging.
const patience = 3 * time.Minute

var seed = flag.Uint64("seed", 1, "the seed of the crew's work and of the moments to crash at")

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores can run at once.
	// The command line is parsed later, and wins.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	servertest.Main(m)
}

// program returns the path of cellar.
func program(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("needs the built program")
	}
	path, err := built.Path()
	must(t, err)
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a condition.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}
