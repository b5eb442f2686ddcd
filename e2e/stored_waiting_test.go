package e2e

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

// The app of these ledgers is a SQLite file, because that can be made again as it was.
// A later program then follows on from the stored position, which a resync would not do.
const (
	windowsMapping = `
source: {url: "sqlite:cellar.db", poll: 1s}
volumes:
  - {table: tanks, vessel: code, lot: lot, volume: litres}
operations:
  - {table: jobs, kind: task, from: source, to: target, volume: litres, operator: done_by}`

	windowsSchema = `
		CREATE TABLE tanks (code text PRIMARY KEY, lot text, litres real);
		INSERT INTO tanks VALUES ('T1', 'GRE', 5000), ('T2', NULL, 0), ('T3', 'SYR', 3000),
			('T4', 'MOU', 2000), ('T5', NULL, 0), ('T6', 'CIN', 4000), ('T7', 'VIO', 1000);
		CREATE TABLE jobs (id integer PRIMARY KEY, task text, source text, target text, litres real, done_by text)`

	// windowsBegun leaves four things waiting: a fall that nobody logged, a bottling without its
	// volume, one half of a transfer, and a dip. Only the sample at the end is booked at once.
	windowsBegun = `
		UPDATE tanks SET litres = 3800 WHERE code = 'T1';
		INSERT INTO jobs VALUES (1, 'bottle', 'T3', NULL, 750, 'mara');
		INSERT INTO jobs VALUES (2, 'transfer', 'T4', NULL, 400, 'jonas');
		UPDATE tanks SET litres = 1600 WHERE code = 'T4';
		UPDATE tanks SET litres = 3985 WHERE code = 'T6';
		INSERT INTO jobs VALUES (3, 'sample', 'T7', NULL, 2, 'lena');
		UPDATE tanks SET litres = 998 WHERE code = 'T7'`

	windowsFinished = `
		UPDATE tanks SET litres = 1200, lot = 'GRE' WHERE code = 'T2';
		UPDATE tanks SET litres = 2250 WHERE code = 'T3';
		INSERT INTO jobs VALUES (4, 'transfer', NULL, 'T5', 400, 'jonas');
		UPDATE tanks SET litres = 400, lot = 'MOU' WHERE code = 'T5'`
)

func TestStoredWindowsAreFinishedByALaterRun(t *testing.T) {
	t.Parallel()
	storedAs := func(name string) string { return filepath.Join("testdata", "stored", name+"-open-windows") }
	if *record != "" {
		windowsSite(t).storeWindows(storedAs(*record))
	}
	folders, _ := filepath.Glob(storedAs("*"))
	if len(folders) == 0 {
		t.Fatal("no ledger with open windows is stored")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			s := windowsSite(t)
			s.writeSQLite(windowsBegun)
			s.restore(folder)
			expectLedger(t, s.events(), "sample | T7 -2, lab +2")

			s.writeSQLite(windowsFinished)
			s.catchUp()
			events := s.events()
			checkForm(t, events)
			expectLedger(t, events, `
				sample   | T7 -2, lab +2
				transfer | T1 -1200, T2 +1200           | basis=inferred
				bottle   | T3 -750, finished_goods +750 | basis=stated; operator=mara
				transfer | T4 -400, T5 +400             | basis=stated; operator=jonas
				adjust   | T6 -15, variance +15`)
			s.wantQueue()
			s.cellar("verify", "--source")
		})
	}
}

func windowsSite(t *testing.T) *site {
	s := siteWithoutSource(t)
	s.configure(windowsMapping + "\npairing: {window: 1s}")
	s.writeSQLite(windowsSchema)
	return s
}

// storeWindows stops the bridge while the work that was begun is still waiting.
func (s *site) storeWindows(folder string) {
	s.configure("pairing: {window: 20s}")
	bridge := s.bridge()
	s.writeSQLite(windowsBegun)
	bridge.until("the sample is booked", func() bool { return len(ofKind(s.events(), ledger.KindSample)) == 1 })
	bridge.stop()
	must(s.t, os.Mkdir(folder, 0o750))
	s.copyLedgerFile(folder)
}

// writeSQLite runs a script on the app's file, in one transaction.
func (s *site) writeSQLite(script string) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.folder, "cellar.db")+"?_pragma=busy_timeout(10000)")
	must(s.t, err)
	defer db.Close()
	_, err = db.Exec("BEGIN;" + script + "; COMMIT")
	must(s.t, err)
}
