package projection

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cellarledger/cellarledger/internal/base/sqlitefile"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

func longLog(t *testing.T, events int) *memoryLog {
	return newLog(t, slices.Repeat([]ledger.Event{transfer("a", "b", 1)}, events)...)
}

func TestManyCatchUpAtOnce(t *testing.T) {
	log, path := longLog(t, 2000), newPath(t)
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			s := open(t, path, log)
			err := s.CatchUp(t.Context())
			wantBook(t, s, 2000)
			if s.file.Path != path || s.Head() != log.head {
				t.Errorf("reached %+v in %q", s.Head(), s.file.Path)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestBatchesOfAnySizeGiveTheSameFile(t *testing.T) {
	log := ledgertest.New(t, ledgertest.Small(1)).WriteAll().Log
	whole := caughtUp(t, newPath(t), log)
	defer func(usual int) { batchPostings = usual }(batchPostings)
	for _, batchPostings = range []int{1, 50} {
		fresh, err := whole.Compare(t.Context())
		if err != nil {
			t.Fatalf("in batches of %d postings: %v", batchPostings, err)
		}
		fresh.Close()
	}
}

func TestAnUnusableFileIsBuiltAgain(t *testing.T) {
	script := func(statements string) func(string) error {
		return func(path string) error {
			f := must(sqlitefile.Connect(sqlitefile.URL(path, "")))
			defer f.Close()
			return f.Script(statements)
		}
	}
	for name, spoil := range map[string]func(path string) error{
		"another format":  script("PRAGMA user_version = 99; DELETE FROM postings"),
		"a lost table":    script("DROP TABLE postings"),
		"a bad event":     script("UPDATE events SET data = x'00'"),
		"a changed event": script("UPDATE events SET data = CAST(replace(data, 'name', 'game') AS BLOB)"),
		"no position":     script("DELETE FROM position"),
		"not SQLite":      func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("wine"), 500), 0o600) },
		"cut short":       func(path string) error { return os.Truncate(path, 9000) },
		"bad pages": func(path string) error {
			data := must(os.ReadFile(path))
			clear(data[2*4096:])
			return os.WriteFile(path, data, 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			log, path := longLog(t, 200), newPath(t)
			caughtUp(t, path, log).Close()
			if err := spoil(path); err != nil {
				t.Fatal(err)
			}
			s := caughtUp(t, path, log)
			wantBook(t, s, 200)
			if e, _, err := s.Event(9); e.Seq != 9 || e.Postings[0].Vessel != "name of a" || s.file.Path != path {
				t.Errorf("got event %d from %q: %v", e.Seq, s.file.Path, err)
			}
		})
	}
}

func TestWhatTheLogNoLongerHasIsKeptAsEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		log  *memoryLog
		book ledger.Volume
	}{
		"shorter":   {longLog(t, 2), 2},
		"gone":      {longLog(t, 0), 0},
		"rewritten": {longLog(t, 2).add(transfer("a", "b", 50), transfer("a", "b", 1)), 53},
	} {
		t.Run(name, func(t *testing.T) {
			before, path := longLog(t, 3), newPath(t)
			other := caughtUp(t, path, before)
			wantBook(t, caughtUp(t, path, c.log), c.book)

			// Whoever still had the old file open moves on to the new one.
			other.log = c.log
			if err := other.CatchUp(t.Context()); err != nil {
				t.Fatal(err)
			}
			wantBook(t, other, c.book)
			aside := setAsideAt(path)
			if len(aside) != 1 || aside[0] != before.head {
				t.Errorf("set aside %+v, want the one head %+v", aside, before.head)
			}
		})
	}
}

func TestACopyAtOtherOffsetsIsTheSameLedger(t *testing.T) {
	log, path := longLog(t, 5), newPath(t)
	for i, gap := range []int64{0, 3, 0} {
		log.add(transfer("a", "b", 1)).gap = gap
		wantBook(t, caughtUp(t, path, log), ledger.Volume(6+i))
	}
	if aside := setAsideAt(path); len(aside) > 0 {
		t.Errorf("got %+v, want nothing set aside", aside)
	}
}

func TestABrokenChainStopsIt(t *testing.T) {
	for name, tamper := range map[string]func(*memoryLog){
		"removed":      func(l *memoryLog) { l.events = slices.Delete(l.events, 2, 3) },
		"last removed": func(l *memoryLog) { l.events = l.events[:4] },
		"last changed": func(l *memoryLog) { l.events[4] = bytes.Replace(l.events[4], []byte("name"), []byte("game"), 1) },
	} {
		log := longLog(t, 5)
		tamper(log)
		if err := open(t, newPath(t), log).CatchUp(t.Context()); !errors.Is(err, ledger.ErrBrokenChain) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnEventBeyondTheWritersHeadIsNotCounted(t *testing.T) {
	log := longLog(t, 3)
	committed := log.head
	log.add(transfer("a", "b", 500)).head = committed
	wantBook(t, caughtUp(t, newPath(t), log), 3)
}

func TestItDoesWithoutAFolder(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocked, nil, 0o400); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", filepath.Join(blocked, "projection.db")} {
		wantBook(t, caughtUp(t, path, longLog(t, 3)), 3)
	}
}

func TestItOutlivesItsFolder(t *testing.T) {
	log, path := longLog(t, 3), newPath(t)
	s := caughtUp(t, path, log)
	if err := os.RemoveAll(filepath.Dir(path)); err != nil {
		t.Skip("this system does not delete open files:", err)
	}
	log.add(transfer("a", "b", 1))
	if err := s.CatchUp(t.Context()); err != nil || Reached(path, "hillside") != log.head {
		t.Errorf("got %v, and %+v", err, Reached(path, "hillside"))
	}
	wantBook(t, s, 4)
}

func TestAPausedProcessHoldsNobodyUp(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 100 * time.Millisecond
	log, path := longLog(t, 3), newPath(t)
	if err := open(t, path, log).file.lock(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantBook(t, caughtUp(t, path, log), 3)
}

func TestAFullDiskIsAnOutage(t *testing.T) {
	s := open(t, "", longLog(t, 500))
	if err := s.file.Script("PRAGMA max_page_count = 1"); err != nil {
		t.Fatal(err)
	}
	if err := s.CatchUp(t.Context()); !errors.Is(err, sink.ErrUnavailable) {
		t.Errorf("got %v, want what a bridge waits for", err)
	}
	if err := s.file.Script("PRAGMA max_page_count = 1000000"); err != nil {
		t.Fatal(err)
	}
	if err := s.CatchUp(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantBook(t, s, 500)
}
