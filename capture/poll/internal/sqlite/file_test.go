package sqlite

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/internal/versions"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

const cellar = `CREATE TABLE a (id integer PRIMARY KEY, litres); CREATE TABLE b (id integer PRIMARY KEY, litres);
	INSERT INTO a VALUES (1, 100); INSERT INTO b VALUES (1, 0)`

func newApp(t testing.TB, journal string) (*servers.Database, string) {
	path := filepath.Join(t.TempDir(), "app.db")
	db, err := servers.OpenSQLite(path, "journal_mode("+journal+")", "busy_timeout(0)", "page_size(512)")
	if err == nil {
		t.Cleanup(func() { db.DB.Close() })
		err = db.Exec(t.Context(), cellar)
	}
	if err != nil {
		t.Fatal(err)
	}
	return db, path
}

// The app, which waits for no lock, commits between the reading of two tables.
func TestACommitDuringAReadingSucceedsAndIsNeverHalfSeen(t *testing.T) {
	const move = "BEGIN; UPDATE a SET litres = 60; UPDATE b SET litres = 40; COMMIT"
	for _, test := range []struct {
		journal, script string
		spoils          bool
	}{
		{"delete", move, true},
		{"wal", move, false},
		{"wal", move + "; PRAGMA wal_checkpoint(TRUNCATE)", true},
	} {
		db, path := newApp(t, test.journal)
		if err := db.Exec(t.Context(), "PRAGMA wal_checkpoint(TRUNCATE)"); err != nil {
			t.Fatal(err)
		}
		earlier := time.Now().Add(-time.Minute)
		if err := os.Chtimes(path, earlier, earlier); err != nil {
			t.Fatal(err)
		}
		var request versions.Request
		for _, table := range []string{"a", "b"} {
			request.Queries = append(request.Queries, versions.Query{Selection: capture.Selection{Table: table, Columns: []string{"litres"}}})
		}
		var seen string
		_, err := (&File{path}).ReadVersion(t.Context(), request, func(table int, row capture.Row) error {
			seen += row[0].Text + " "
			if table == 0 {
				if err := db.Exec(t.Context(), test.script); err != nil {
					t.Errorf("the app fails: %v", err)
				}
			}
			return nil
		})
		if test.spoils != errors.Is(err, errWriting) || !test.spoils && (err != nil || seen != "100 0 ") {
			t.Errorf("%s, %s: the reading gives %q and %v", test.journal, test.script, seen, err)
		}
	}
}

func FuzzWAL(f *testing.F) {
	_, path := newApp(f, "wal")
	log, err := os.ReadFile(path + "-wal")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(log)
	f.Add(log[:len(log)-1])
	f.Fuzz(func(t *testing.T, log []byte) {
		if len(log) < walHeader {
			return
		}
		w, _ := parseWAL(log[:walHeader], bytes.NewReader(log[walHeader:]))
		for number := range w.pages {
			if page, logged := w.pageAt((number - 1) * w.pageSize); !logged || int64(len(page)) != w.pageSize {
				t.Errorf("page %d has %d bytes", number, len(page))
			}
		}
	})
}
