package backup

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/embedded"
)

var record = flag.Bool("record", false, "store a backup of this format version in testdata, unless there is one")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func emptyLog(t *testing.T) *embedded.Log {
	log, err := embedded.Open(filepath.Join(t.TempDir(), "ledger.db"))
	must(t, err)
	t.Cleanup(func() { log.Close() })
	return log
}

func put(t *testing.T, log sink.Log, batch sink.Batch) {
	t.Helper()
	must(t, asWriter(t.Context(), log, "test", func(w sink.Writer) error { return commit(t.Context(), w, batch) }))
}

// someLedger has some events written, more to come, and a state.
func someLedger(t *testing.T, seed uint64, events int) *ledgertest.Ledger {
	l := ledgertest.New(t, ledgertest.Small(seed))
	l.Write(events)
	put(t, l.Log, sink.Batch{
		Entries:  []sink.Entry{{Key: "row/\xff", Value: []byte{0, 1}}, {Key: "empty", Value: []byte{}}},
		Outcomes: []sink.Outcome{{Key: "close/2026-03", Body: []byte("done")}},
	})
	return l
}

func taken(t *testing.T, log sink.Log) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.backup")
	_, err := Take(t.Context(), log, path)
	must(t, err)
	return path
}

func opened(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

// contents is all that a log holds.
func contents(t *testing.T, log sink.Log) map[string]string {
	t.Helper()
	all := map[string]string{}
	status, err := dump(t.Context(), log, func(e sink.Entry) error {
		all["entry "+e.Key] = string(e.Value)
		return nil
	}, func(o sink.Outcome) error {
		all["outcome "+o.Key] = string(o.Body)
		return nil
	})
	must(t, err)
	all["head"] = fmt.Sprint(status.Head.Seq, " ", status.Head.Hash)
	must(t, log.Read(t.Context(), 0, false, func(s sink.Stored) error {
		all[fmt.Sprint("event ", s.Offset+1)] = string(s.Data)
		return nil
	}))
	return all
}

func wantContents(t *testing.T, log sink.Log, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, log)); diff != "" {
		t.Errorf("(-want +got):\n%.2000s", diff)
	}
}

func sealOf(t *testing.T, log sink.Log) state.Seal {
	t.Helper()
	saved, err := state.Load(t.Context(), log)
	must(t, err)
	return saved.Seal()
}

func silently(int64) {}

// meddled is a log to which something happens as its events are read.
type meddled struct {
	sink.Dumper
	before func()
	change func(*sink.Stored)
}

func (m meddled) Read(ctx context.Context, offset int64, follow bool, each func(sink.Stored) error) error {
	m.before()
	return m.Dumper.Read(ctx, offset, follow, func(s sink.Stored) error {
		m.change(&s)
		return each(s)
	})
}

func TestBackupIsOfOneCommit(t *testing.T) {
	l := someLedger(t, 1, 100)
	want := contents(t, l.Log)
	path := taken(t, meddled{l.Log.(sink.Dumper), func() {
		l.Write(20)
		put(t, l.Log, sink.Batch{Entries: []sink.Entry{{Key: "empty"}}, Outcomes: []sink.Outcome{{Key: "later"}}})
	}, func(*sink.Stored) {}})

	log := emptyLog(t)
	must(t, opened(t, path).Restore(t.Context(), log, silently))
	wantContents(t, log, want)
}

func TestATamperedLogLeavesNoFileAndNoSeal(t *testing.T) {
	for _, seq := range []int64{7, 30} {
		l, dir := someLedger(t, 1, 30), t.TempDir()
		log := meddled{l.Log.(sink.Dumper), func() {}, func(s *sink.Stored) {
			if s.Offset == seq-1 {
				s.Data = []byte(strings.Replace(string(s.Data), ledgertest.Site, strings.ToUpper(ledgertest.Site), 1))
			}
		}}
		for _, take := range []func(context.Context, sink.Log, string) (Manifest, error){Take, Move} {
			if _, err := take(t.Context(), log, filepath.Join(dir, "a.backup")); !errors.Is(err, ledger.ErrBrokenChain) {
				t.Errorf("with event %d changed: %v", seq, err)
			}
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 || sealOf(t, log) != "" {
			t.Errorf("left %v and the seal %q", left, sealOf(t, log))
		}
	}
}

func TestBackupRefusesWithoutDisturbingTheWriter(t *testing.T) {
	l := someLedger(t, 1, 10)
	path := taken(t, l.Log)
	w, err := l.Log.Acquire(t.Context(), sink.Claim{Writer: "bridge"})
	must(t, err)
	defer w.Close(t.Context())
	for _, take := range []func(context.Context, sink.Log, string) (Manifest, error){Take, Move} {
		_, err := take(t.Context(), l.Log, path)
		refused(t, err, "replaces nothing")
		_, err = take(t.Context(), l.Log, filepath.Join(t.TempDir(), "missing", "a.backup"))
		refused(t, err, "a folder that exists")
		_, err = take(t.Context(), emptyLog(t), path+"2")
		refused(t, err, "no events")
	}
	refused(t, opened(t, path).Restore(t.Context(), l.Log, silently), "already")
	refused(t, opened(t, taken(t, someLedger(t, 2, 20).Log)).Restore(t.Context(), l.Log, silently), "needs an empty one")
	must(t, w.Commit(t.Context()))

	begun := emptyLog(t)
	put(t, begun, sink.Batch{Entries: []sink.Entry{{Key: "bridge/identity", Value: []byte("{}")}}})
	refused(t, opened(t, path).Restore(t.Context(), begun, silently), "has begun a ledger")
}

func TestMoveSealsTheLogAndNotTheLedger(t *testing.T) {
	l := someLedger(t, 1, 10)
	want := contents(t, l.Log)
	w, err := l.Log.Acquire(t.Context(), sink.Claim{Writer: "bridge"})
	must(t, err)
	defer w.Close(t.Context())
	for range 2 { // The first file may be lost on the way.
		path, log := filepath.Join(t.TempDir(), "a.backup"), emptyLog(t)
		_, err = Move(t.Context(), l.Log, path)
		must(t, err)
		must(t, opened(t, path).Restore(t.Context(), log, silently))
		wantContents(t, log, want)
	}
	if err := w.Commit(t.Context()); !errors.Is(err, sink.ErrFenced) || sealOf(t, l.Log) != state.Moved {
		t.Errorf("the old writer gets %v, and the seal is %q", err, sealOf(t, l.Log))
	}
}

func TestRestoreCarriesOnWhereItBrokeOff(t *testing.T) {
	l, log := someLedger(t, 1, 100), emptyLog(t)
	f := opened(t, taken(t, l.Log))
	others := []*File{opened(t, taken(t, someLedger(t, 2, 200).Log)), opened(t, taken(t, someLedger(t, 1, 2).Log))}
	breaks := 0
	for ; ; breaks++ {
		ctx, interrupt := context.WithCancel(t.Context())
		err := f.restore(ctx, log, 4<<10, func(int64) { interrupt() })
		interrupt()
		if err == nil {
			break
		}
		if !errors.Is(err, context.Canceled) || sealOf(t, log) != state.Restoring || breaks > 100 {
			t.Fatalf("break %d: %v, with the seal %q", breaks, err, sealOf(t, log))
		}
		if breaks == 1 {
			for _, other := range others {
				refused(t, other.Restore(t.Context(), log, silently), "another backup")
			}
			_, err = Take(t.Context(), log, filepath.Join(t.TempDir(), "half.backup"))
			refused(t, err, "has not finished")
		}
	}
	if breaks < 3 {
		t.Errorf("only %d pieces", breaks)
	}
	wantContents(t, log, contents(t, l.Log))
}

func TestStoredBackupsOpen(t *testing.T) {
	if *record {
		_, err := Take(t.Context(), someLedger(t, 1, 40).Log, fmt.Sprintf("testdata/v%d.backup", version))
		must(t, err)
	}
	for path, head := range map[string]string{"testdata/v1.backup": "40 d3ee897add811ae91363a3aa4ddcee370c6d0bf58474a92a3945527408674ce3"} {
		f, log := opened(t, path), emptyLog(t)
		must(t, f.Restore(t.Context(), log, silently))
		got := contents(t, log)
		if f.Site != "hillside" || got["head"] != head || got["entry row/\xff"] != "\x00\x01" || got["outcome close/2026-03"] != "done" {
			t.Errorf("%s gives %+v, ending in %s", path, f.Manifest, got["head"])
		}
	}
}
