package embedded_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/embedded"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
)

var must = sinktest.Must

func open(t testing.TB, path string) *embedded.Log {
	t.Helper()
	log, err := embedded.Open(path)
	must(t, err)
	t.Cleanup(func() { log.Close() })
	return log
}

// filled returns a ledger of three events, and a way to its tables that goes round the log.
func filled(t *testing.T) (path string, chain sinktest.Chain, db *sql.DB) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "ledger.db")
	w := sinktest.Acquire(t, open(t, path), "first")
	sinktest.Commit(t, w, chain.Next(t, 3))
	must(t, w.Close(t.Context()))
	db, err := sql.Open("sqlite", path)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return path, chain, db
}

func execute(t *testing.T, db *sql.DB, script string) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), script)
	must(t, err)
}

func acquireError(t *testing.T, path string) error {
	_, err := open(t, path).Acquire(t.Context(), sink.Claim{Writer: "second"})
	return err
}

func TestConformance(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Opener {
		path := filepath.Join(t.TempDir(), "ledger.db")
		return func() sink.Log { return open(t, path) }
	})
}

func TestOnlyWritingCreatesTheFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these names nor file modes")
	}
	folder := filepath.Join(t.TempDir(), "Kellerbuch 100% ?mode=ro#ü")
	path := filepath.Join(folder, "a%20b&c.db")
	log := open(t, path)
	sinktest.Expect(t, log, ledger.Head{})
	if _, err := os.Stat(folder); !os.IsNotExist(err) {
		t.Fatalf("reading created the folder: %v", err)
	}
	var chain sinktest.Chain
	sinktest.Commit(t, sinktest.Acquire(t, log, "first"), chain.Next(t, 1))
	sinktest.Expect(t, log, chain.Head)
	for _, name := range []string{folder, path, path + "-wal", path + "-shm"} {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}

func TestEventsAreAppendOnly(t *testing.T) {
	path, chain, db := filled(t)
	for _, statement := range []string{
		"UPDATE events SET data = x'00' WHERE seq = 2",
		"DELETE FROM events WHERE seq = 3",
		"DELETE FROM events",
		"INSERT OR REPLACE INTO events VALUES (2, x'00')",
		"INSERT INTO events VALUES (3, x'00') ON CONFLICT DO UPDATE SET data = x'00'",
		"INSERT INTO events VALUES (9, x'00')",
	} {
		_, err := db.ExecContext(t.Context(), statement)
		sinktest.Refused(t, err, "append-only")
	}
	sinktest.Expect(t, open(t, path), chain.Head)
}

func TestAcquireRefuses(t *testing.T) {
	for script, words := range map[string]string{
		"PRAGMA user_version = 2":      "format version 2",
		"PRAGMA application_id = 7":    "is not a ledger",
		"DELETE FROM status":           "status table is empty",
		"DROP TRIGGER events_in_order": "CREATE TRIGGER events_in_order",
		"DROP TRIGGER events_no_delete; DELETE FROM events WHERE seq = 1":             "lost its beginning",
		"DROP TRIGGER events_no_delete; DELETE FROM events WHERE seq = 3":             "ends at event 2, and its state says 3",
		"DROP TRIGGER events_no_update; UPDATE events SET data = x'00' WHERE seq = 3": "not the one that its state names",
	} {
		path, _, db := filled(t)
		execute(t, db, script)
		sinktest.Refused(t, acquireError(t, path), path, words)
	}
}

func TestAnotherFileIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	notes := bytes.Repeat([]byte("rack T12\n"), 100)
	must(t, os.WriteFile(path, notes, 0o600))
	sinktest.Refused(t, acquireError(t, path), "is not a ledger")
	if now, _ := os.ReadFile(path); !bytes.Equal(now, notes) {
		t.Error("the file was changed")
	}
}

func TestForeignRecordIsReported(t *testing.T) {
	path, _, db := filled(t)
	execute(t, db, "INSERT INTO events VALUES (4, x'00')")
	read := 0
	err := open(t, path).Read(t.Context(), 0, false, func(sink.Stored) error { read++; return nil })
	sinktest.Refused(t, err, "offset 3")
	if read != 3 {
		t.Errorf("read %d events before it, want 3", read)
	}
}

func TestADisplacedWriterIsToldSoOfItsSuccessorsAnswer(t *testing.T) {
	log := open(t, filepath.Join(t.TempDir(), "ledger.db"))
	must(t, log.Submit(t.Context(), sink.Request{Key: "approve"}))
	answer := sink.Batch{Outcomes: []sink.Outcome{{Key: "approve", Body: []byte("done")}}}
	displaced := sinktest.Acquire(t, log, "first")
	sinktest.Commit(t, sinktest.Acquire(t, log, "second"), answer)
	if err := displaced.Append(t.Context(), answer); !errors.Is(err, sink.ErrFenced) {
		t.Errorf("the displaced writer was told %v", err)
	}
}

func TestHeldLockIsUnavailable(t *testing.T) {
	t.Parallel()
	path, chain, db := filled(t)
	execute(t, db, "BEGIN IMMEDIATE")
	sinktest.Unavailable(t, acquireError(t, path), path, "paused")
	sinktest.Expect(t, open(t, path), chain.Head)
	execute(t, db, "ROLLBACK")
	sinktest.Commit(t, sinktest.Acquire(t, open(t, path), "second"), chain.Next(t, 1))
}

func TestCommitToDeletedFileFails(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not delete an open file")
	}
	path, chain, _ := filled(t)
	w := sinktest.Acquire(t, open(t, path), "second")
	must(t, os.RemoveAll(filepath.Dir(path)))
	sinktest.Refused(t, sinktest.TryCommit(t.Context(), w, chain.Next(t, 1)), "deleted")
}

// The test runs itself as the writer, which it reads beside and then kills.
func TestKilledWriter(t *testing.T) {
	if path := os.Getenv("CELLAR_TEST_WRITE_TO"); path != "" {
		log := open(t, path)
		w := sinktest.Acquire(t, log, "child")
		_, status := sinktest.State(t, log)
		for chain := (sinktest.Chain{Head: status.Head}); chain.Head.Seq < 1e6; {
			events := chain.Next(t, 50)
			sinktest.Commit(t, w, events, sinktest.Put("seq", strconv.FormatInt(chain.Head.Seq, 10)))
		}
		return
	}
	path := filepath.Join(t.TempDir(), "ledger.db")
	log := open(t, path)
	for round := range int64(4) {
		_, before := sinktest.State(t, log)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledWriter$")
		child.Env = append(os.Environ(), "CELLAR_TEST_WRITE_TO="+path)
		must(t, child.Start())
		ended := make(chan error, 1)
		go func() { ended <- child.Wait() }()
		seen := before
		for seen.Head.Seq <= before.Head.Seq+200*round {
			if len(ended) > 0 {
				t.Fatalf("the writer ended by itself: %v", <-ended)
			}
			_, seen = sinktest.State(t, log)
		}
		must(t, child.Process.Kill())
		<-ended

		sinktest.Acquire(t, log, "parent")
		entries, after := sinktest.State(t, log)
		if after.Head.Seq < seen.Head.Seq || entries["seq"] != strconv.FormatInt(after.Head.Seq, 10) {
			t.Fatalf("saw event %d before the kill; now the head is %d and the state says %s", seen.Head.Seq, after.Head.Seq, entries["seq"])
		}
		sinktest.Expect(t, log, after.Head)
	}
}

func BenchmarkCommit(b *testing.B) {
	sinktest.Benchmark(b, func(b *testing.B) sink.Log { return open(b, filepath.Join(b.TempDir(), "ledger.db")) })
}
