package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

func TestInitOffersPollingToAUserWhoMayOnlyRead(t *testing.T) {
	onEachSource(t, func(t *testing.T, engine servers.Engine) {
		n := newNewcomer(t, engine, coldTank)
		if said := n.want(exitDone, "init --config "+n.path("log.yaml")); strings.Contains(said, "poll") {
			t.Errorf("with the log at hand, init says %s", said)
		}
		url, err := n.db.ReaderURL(t.Context())
		n.check(err)
		t.Setenv("CELLAR_SOURCE", url)
		n.want(exitDone, "init --config "+n.path("offer.yaml"), "5,000.000", n.db.Name+"_reader", "add `poll: 10s`")
		n.want(exitFailed, "doctor --config "+n.path("offer.yaml"))

		n.want(exitUsage, "init --poll 1ms", "--poll", "at least 100ms")
		n.want(exitDone, "init --poll 30s", "5,000.000")
		n.want(exitDone, "doctor", "polled")
		n.want(exitDone, "run --once")
		n.want(exitDone, "balance", "5,015.460")
	})
}

func TestInitDraftsFromASQLiteFile(t *testing.T) {
	for _, prefix := range []string{"sqlite:", ""} {
		s := &shelf{t: t, dir: t.TempDir()}
		t.Chdir(t.TempDir()) // The path is from here, and the file's from the configuration.
		path, err := filepath.Abs("My-Winery.db")
		s.check(err)
		db, err := servers.OpenSQLite(path)
		s.check(err)
		s.check(db.Exec(t.Context(), coldTank))
		s.check(db.DB.Close())

		s.want(exitFailed, "init sqlite:nothing.db", "nothing.db", "check the path")
		s.want(exitDone, "init "+prefix+"My-Winery.db", "tanks.volume_l", "5,000.000")
		if drafted, _ := os.ReadFile(s.path("cellar.yaml")); !strings.Contains(string(drafted), "site: My-Winery\n") {
			t.Errorf("the site is not named after the file:\n%s", drafted)
		}
		s.want(exitDone, "run --once")
		s.want(exitDone, "balance", "5,015.460")
	}
}
