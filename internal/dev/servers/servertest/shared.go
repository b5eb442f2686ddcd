package servertest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// shared holds the servers of this test binary.
var shared struct {
	sync.Mutex
	starts  map[string]func() (any, error) // nil unless Main is running
	closers []func() error
}

// Main runs the tests, stops the shared servers and exits. Call it from TestMain.
func Main(m *testing.M) {
	shared.starts = map[string]func() (any, error){}
	code := m.Run()
	for _, closeServer := range shared.closers {
		if err := closeServer(); err != nil {
			fmt.Fprintln(os.Stderr, "stop a shared server:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// A starter starts a server, and returns it with the function that ends it.
type starter[T any] func(context.Context) (server T, closeServer func() error, err error)

// share returns the server of that name, which only the first caller starts.
func share[T any](t testing.TB, name string, start starter[T]) T {
	t.Helper()
	skipIfShort(t)
	if shared.starts == nil {
		t.Fatal("nothing would stop the shared server: add `func TestMain(m *testing.M) { servertest.Main(m) }`")
	}
	shared.Lock()
	if shared.starts[name] == nil {
		shared.starts[name] = sync.OnceValues(func() (any, error) {
			server, closeServer, err := start(context.Background())
			if err == nil {
				shared.Lock()
				defer shared.Unlock()
				shared.closers = append(shared.closers, closeServer)
			}
			return server, err
		})
	}
	started := shared.starts[name]
	shared.Unlock()

	server, err := started()
	require(t, err)
	return server.(T)
}

// Some returns the first few of the things that a costly test can run on or, for
// the full matrix, all of them.
func Some[T any](few int, all []T) []T {
	if servers.FullMatrix() {
		return all
	}
	return all[:few]
}

// OnlyInMatrix leaves a long test to the full matrix.
func OnlyInMatrix(t testing.TB) {
	t.Helper()
	if !servers.FullMatrix() {
		t.Skip("it is long: `make test-matrix` runs it")
	}
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a server or an outside program")
	}
}

// require ends the test if err is not nil.
func require(t testing.TB, err error) {
	t.Helper()
	if missing, ok := errors.AsType[*servers.MissingError](err); ok && os.Getenv("CI") == "" {
		t.Skip(missing)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func closeAfter(t testing.TB, closeServer func() error) {
	t.Cleanup(func() {
		if err := closeServer(); err != nil {
			t.Error(err)
		}
	})
}
