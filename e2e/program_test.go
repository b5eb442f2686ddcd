package e2e

import (
	"debug/buildinfo"
	"os"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/e2e/internal/built"
)

func TestProgramWorksFromAnyFolder(t *testing.T) {
	on(t, []setup{{postgres, embedded}}, func(t *testing.T, s *site) {
		elsewhere := t.TempDir()
		startIn(t, elsewhere, "version").exits(0).says("cellar")
		startIn(t, elsewhere, "completion", "bash").exits(0).says("__start_cellar")
		startIn(t, elsewhere, "run", "--once", "--config", s.configFile()).exits(0)
		startIn(t, elsewhere, "balance", "T1", "--config", s.configFile()).exits(0).says("5,000.000")

		left, err := os.ReadDir(elsewhere)
		must(t, err)
		if len(left) > 0 {
			t.Errorf("cellar left %v in the working directory", left)
		}
		s.audit(nil)
	})
}

func TestProgramLinksNoTestCode(t *testing.T) {
	t.Parallel()
	info, err := buildinfo.ReadFile(program(t))
	must(t, err)
	packages, err := built.Go("list", "-deps", info.Path)
	must(t, err)
	for _, name := range strings.Fields(packages) {
		if name == "testing" || strings.Contains(name, "testcontainers") || strings.Contains(name, "toxiproxy") || strings.HasSuffix(name, "/servertest") {
			t.Errorf("cellar links %s", name)
		}
	}
}
