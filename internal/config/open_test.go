package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/internal/site/sources"
)

func TestNamesHoldNoSecret(t *testing.T) {
	c := parse(t, sample(t))
	if got := c.SourceName(); got != "postgres://db.example:5432/cellar" {
		t.Errorf("SourceName is %s", got)
	}
	if got := c.LogName(); got != "kafka://one.example:9092,two.example:9092/cellar.ledger" {
		t.Errorf("LogName is %s", got)
	}
}

func TestSourceVariableIsNeededOnlyToOpenTheSource(t *testing.T) {
	c := parse(t, "site: a\nsource: {url: '${TEST_SOURCE}'}")
	_, err := sources.Open(c, capture.Options{})
	wantMistake(t, err, "cellar.yaml:2: source.url: the environment variable TEST_SOURCE is not set")

	for url, want := range map[string]string{
		"hunter2":                         "must begin with",
		"mysql://u:hunter2@db.example":    "names no database",
		"postgres://u:hunter2@db/?port=x": "not valid",
	} {
		t.Setenv("TEST_SOURCE", url)
		_, err = sources.Open(c, capture.Options{})
		wantMistake(t, err, want)
	}
	_, err = sources.Open(parse(t, "site: a"), capture.Options{})
	wantMistake(t, err, "source.url: it is missing")
}

func TestEachSchemeOpensWithAnyPassword(t *testing.T) {
	t.Setenv("PASSWORD", `hunter2 #/?%"@`)
	for _, scheme := range []string{"postgres", "postgresql", "mysql", "mariadb"} {
		c := parse(t, "site: a\nsource: {url: '"+scheme+"://bridge:${PASSWORD}@db.example/cellar'}")
		source, err := sources.Open(c, capture.Options{})
		if err != nil {
			t.Fatal(err)
		}
		source.Close()
		if got := c.SourceName(); got != scheme+"://db.example/cellar" {
			t.Errorf("SourceName is %s", got)
		}
	}
}

func TestOpeningTheEmbeddedLogCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	c, err := config.Parse(filepath.Join(dir, "cellar.yaml"), []byte("site: a"))
	if err != nil {
		t.Fatal(err)
	}
	log, err := site.OpenLog(c)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if files, _ := os.ReadDir(dir); len(files) > 0 || c.LogName() != filepath.Join(dir, "cellar-data", "ledger.db") {
		t.Errorf("found %v, with the log at %s", files, c.LogName())
	}
}

func TestCertificatesAreReadWhenTheLogIsOpened(t *testing.T) {
	for files, want := range map[string]string{
		"{ca_file: none.pem}":             `ledger.tls.ca_file: the file cannot be read`,
		"{ca_file: testdata/cellar.yaml}": "holds no certificate",
		"{cert_file: testdata/cellar.yaml, key_file: testdata/cellar.yaml}": "PEM",
	} {
		_, err := site.OpenLog(parse(t, "site: a\nledger: {url: 'kafka://broker.example:9092/t', tls: "+files+"}"))
		wantMistake(t, err, want)
	}
}
