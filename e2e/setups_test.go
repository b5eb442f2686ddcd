package e2e

import (
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// setup is a source engine with one of the two logs.
type setup struct {
	engine servers.Engine
	log    string
}

const (
	embedded = "embedded"
	kafka    = "kafka"
)

var (
	postgres = servers.Engine{Name: "postgres"}
	mariadb  = servers.Engine{Name: "mariadb"}
	mysql    = servers.Engine{Name: "mysql", Version: "8.4"}

	// bothLogs is for tests in which the engine plays no part.
	bothLogs = []setup{{postgres, embedded}, {postgres, kafka}}
)

func (s setup) String() string { return s.engine.String() + "/" + s.log }

// orMatrix returns the usual setups or, for the full matrix, every one there is.
func orMatrix(usual ...setup) []setup {
	if !servers.FullMatrix() {
		return usual
	}
	var all []setup
	for _, engine := range servertest.Engines() {
		all = append(all, setup{engine, embedded}, setup{engine, kafka})
	}
	return all
}

// bothKinds has each kind of source and each log once.
func bothKinds() []setup { return orMatrix(setup{postgres, kafka}, setup{mariadb, embedded}) }

// newSite returns a site with an app, on the shared servers.
func (s setup) newSite(t *testing.T, app string) *site {
	t.Helper()
	return s.newSiteOn(t, servertest.Database(t, s.engine), app)
}

func (s setup) newSiteOn(t *testing.T, db *servers.Database, app string) *site {
	t.Helper()
	site := newSite(t, db, app)
	if s.log == kafka {
		site.useKafka(servertest.Kafka(t).Addr, db.Name)
	}
	return site
}

// on runs a test on a site with the tanks app, for each setup and all at once.
func on(t *testing.T, setups []setup, test func(*testing.T, *site)) {
	t.Parallel()
	for _, setup := range setups {
		t.Run(setup.String(), func(t *testing.T) {
			t.Parallel()
			test(t, setup.newSite(t, "tanks"))
		})
	}
}

// databaseOn returns an empty database on a private server.
func databaseOn(t *testing.T, server *servers.Server) *servers.Database {
	t.Helper()
	db, err := server.NewDatabase(t.Context())
	must(t, err)
	t.Cleanup(func() { db.DB.Close() })
	return db
}
