package servertest

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// Program returns the path of a program, from PATH or else from conda-forge.
func Program(t testing.TB, name string) string {
	t.Helper()
	skipIfShort(t)
	path, err := servers.Program(t.Context(), name)
	require(t, err)
	return path
}

// Python returns the interpreter of a cached virtual environment that has the
// packages in a requirements file.
func Python(t testing.TB, requirementsFile string) string {
	t.Helper()
	skipIfShort(t)
	path, err := servers.Python(t.Context(), requirementsFile)
	require(t, err)
	return path
}
