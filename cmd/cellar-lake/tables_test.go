package main

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
)

// table is a place for a table. Its JSON form tells the readers where to look.
type table struct {
	Format      string            `json:"format"` // the flag that names it
	Location    string            `json:"location"`
	Environment map[string]string `json:"environment"`
	Catalog     map[string]string `json:"catalog"`
}

var everyKind = []string{"delta on disk", "iceberg on disk", "delta on S3", "iceberg on S3", "catalog on S3"}

// eachWayToCommit has Delta's, Iceberg's and the catalog's, and for the full matrix every kind.
func eachWayToCommit() []string {
	return servertest.Some(3, []string{"delta on S3", "iceberg on disk", "catalog on S3", "delta on disk", "iceberg on S3"})
}

func newTable(t *testing.T, kind string) table {
	format, storage, _ := strings.Cut(kind, " on ")
	to := table{Format: format, Location: filepath.Join(t.TempDir(), "movements"), Environment: map[string]string{}}
	if storage == "disk" {
		return to
	}
	server, name := servertest.Seaweed(t), "t"+strings.ToLower(rand.Text())
	for _, variable := range servers.AWSEnvironment(server.S3URL) {
		if name, value, _ := strings.Cut(variable, "="); value != "" {
			to.Environment[name] = value
		}
	}
	to.Location = "s3://" + servers.SeaweedBucket + "/" + name
	if format == "catalog" {
		to.Location = name + ".cellar_movements"
		to.Catalog = map[string]string{
			"uri": server.CatalogURL, "warehouse": "s3://" + servers.SeaweedWarehouse,
		}
	}
	return to
}

// on runs a test with a new table of each kind.
func on(t *testing.T, kinds []string, test func(*testing.T, table)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { test(t, newTable(t, kind)) })
	}
}

func (to table) flags(more ...string) []string {
	if to.Format == "catalog" {
		return append(more, "--catalog", to.Catalog["uri"], "--warehouse", to.Catalog["warehouse"], "--table", to.Location)
	}
	return append(more, "--"+to.Format, to.Location)
}
