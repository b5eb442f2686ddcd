package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// storedFeed is a source that can be stored beside its ledger, which must then carry on without a resync.
type storedFeed struct {
	name, url string
	// set has the source hold two tanks.
	set func(s *site, t1, t2 int)
}

var storedFeeds = []storedFeed{
	{"file", "file:tanks.csv", func(s *site, t1, t2 int) {
		s.save("tanks.csv", fmt.Sprintf("code,lot,litres\nT1,GRE,%d\nT2,SYR,%d\n", t1, t2))
	}},
	{"sqlite", "sqlite:tanks.db", func(s *site, t1, t2 int) {
		db, err := sql.Open("sqlite", filepath.Join(s.folder, "tanks.db"))
		must(s.t, err)
		defer db.Close()
		_, err = db.Exec(`CREATE TABLE IF NOT EXISTS tanks (code text PRIMARY KEY, lot text, litres real);
			REPLACE INTO tanks VALUES ('T1', 'GRE', ?), ('T2', 'SYR', ?)`, t1, t2)
		must(s.t, err)
	}},
}

func (f storedFeed) site(t *testing.T) *site {
	s := siteWithoutSource(t)
	s.configure(fmt.Sprintf("source: {url: %q, poll: 1s}\npairing: {window: 1s}\nvolumes: [{table: tanks, vessel: code, lot: lot, volume: litres}]", f.url))
	return s
}

// store leaves a signed opening file behind, with which the source does not agree.
func (f storedFeed) store(s *site, folder string) {
	f.set(s, 5000, 3000)
	s.save("count.csv", "vessel,litres,lot,variety\nT1,4940,GRE,Grenache\nT2,3000,SYR,Syrah\n")
	s.cellar("opening", "count.csv", "--at", "2026-01-01", "--by", "mara")
	s.catchUp()
	s.cellar("cutover", "--sign", "mara")
	must(s.t, os.Mkdir(folder, 0o750))
	s.copyLedgerFile(folder)
}

func TestStoredLedgersOfVersionsCarryOn(t *testing.T) {
	t.Parallel()
	for _, feed := range storedFeeds {
		storedAs := func(name string) string { return filepath.Join("testdata", "stored", name+"-"+feed.name+"-embedded") }
		if *record != "" {
			feed.store(feed.site(t), storedAs(*record))
		}
		folders, _ := filepath.Glob(storedAs("*"))
		if len(folders) == 0 {
			t.Fatalf("no ledger is stored for %s", feed.name)
		}
		for _, folder := range folders {
			t.Run(filepath.Base(folder), func(t *testing.T) {
				t.Parallel()
				s := feed.site(t)
				s.restore(folder)
				s.start("review").exits(0).says("T1 holds 4940 L by the opening count")
				s.start("cutover").exits(0).says("count.csv, row 2", "Signed  by mara")
				feed.set(s, 4940, 2990)
				s.catchUp()
				expectLedger(t, s.events(), "close |\nadjust | T2 -10, variance +10")
				s.start("composition", "T1").exits(0).says("Grenache")
				s.cellar("verify", "--source")
			})
		}
	}
}
