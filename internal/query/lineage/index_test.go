package lineage

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

// states catches an index up, and returns all its rows.
func states(t *testing.T, x *Index) (all []string) {
	t.Helper()
	check(t, x.CatchUp(t.Context()))
	rows, err := x.file.Query("SELECT concat_ws(' ', vessel, label, tick, seq, hex(contents)) FROM states ORDER BY 1")
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		all = append(all, "")
		check(t, rows.Scan(&all[len(all)-1]))
	}
	check(t, rows.Err())
	return all
}

func TestAnIndexThatFollowedEqualsAFreshOne(t *testing.T) {
	for seed := range *seeds {
		l, random := ledgertest.New(t, ledgertest.Small(seed)), rand.New(rand.NewPCG(seed, 6))
		store, index := follow(t, l.Log, "")
		for l.Write(1 + random.IntN(50)) {
			check(t, store.CatchUp(t.Context()))
			if diff := cmp.Diff(states(t, openIndex(t, "", store)), states(t, index)); diff != "" {
				t.Fatalf("seed %d, at event %d:\n%s", seed, store.Head().Seq, diff)
			}
		}
		if n := len(states(t, index)); n < 400 {
			t.Errorf("seed %d: only %d states were compared", seed, n)
		}
	}
}

func TestFollowingGivesWayToBuilding(t *testing.T) {
	v := newVintage(t)
	check(t, v.index.CatchUp(t.Context()))
	// Only a build mends this, as the late receipt does not reach T2.
	check(t, v.index.file.Script("DELETE FROM states WHERE vessel = 'T2' AND seq = 7"))
	v.index.leastPatience = 1
	v.receive(3, "T1", "CAR", 2000)
	if diff := cmp.Diff(states(t, openIndex(t, "", v.store)), states(t, v.index)); diff != "" {
		t.Error(diff)
	}
}

func TestAnUnusableFileIsBuiltAgain(t *testing.T) {
	run := func(statements string) func(vintage) error {
		return func(v vintage) error { return v.index.file.Script(statements) }
	}
	for name, spoil := range map[string]func(vintage) error{
		"removed":           func(v vintage) error { return projection.Remove(v.path) },
		"no table":          run("DROP TABLE states"),
		"garbled contents":  run("UPDATE states SET contents = x'00ff'"),
		"of another format": run("DELETE FROM states; PRAGMA user_version = 99"),
		"of another ledger": run("DELETE FROM states; UPDATE position SET mark = 'other'"),
		"of a longer one":   run("DELETE FROM states; UPDATE position SET seq = 99"),
		"no database": func(v vintage) error {
			v.index.Close()
			err := os.WriteFile(v.path, []byte("what a full disk left of it"), 0o600)
			v.index = openIndex(v.t, v.path, v.store)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVintage(t)
			want := states(t, v.index)
			check(t, spoil(v))
			v.holds("B1", now, "GRE 67.5, SYR 22.5, OLD 10")
			if _, err := os.Stat(v.path); err != nil || !slices.Equal(states(t, v.index), want) {
				t.Errorf("the file is not as it was: %v", err)
			}
		})
	}
}

func TestItDoesWithoutAFolder(t *testing.T) {
	v := newVintage(t)
	v.index = openIndex(t, filepath.Join(t.TempDir(), "missing", "lineage"), v.store)
	v.holds("B2", now, "GRE 150, SYR 50")
}

func TestAnInterruptedBuildLeavesNothingHalfDone(t *testing.T) {
	v := newVintage(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := v.index.CatchUp(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it to stop", err)
	}
	v.holds("B2", now, "GRE 150, SYR 50")
}

func TestManyShareOneFile(t *testing.T) {
	l, dir := ledgertest.New(t, ledgertest.Small(1)), t.TempDir()
	stores, indexes := make([]*projection.Store, 3), make([]*Index, 3)
	for i := range stores {
		stores[i], indexes[i] = follow(t, l.Log, filepath.Join(dir, "lineage"))
	}
	for round := 0; l.Write(100); round++ {
		var all sync.WaitGroup
		for i, store := range stores {
			all.Go(func() {
				var err error
				if i != round%3 || round == 0 { // One lags, and may find the file ahead of it.
					err = store.CatchUp(t.Context())
				}
				if _, failed := indexes[i].Composition(t.Context(), "tanks/1", now); errors.Join(err, failed) != nil {
					t.Error(err, failed)
				}
			})
		}
		all.Wait()
	}
	if got := states(t, indexes[0]); !slices.Equal(got, states(t, openIndex(t, "", stores[0]))) || indexes[0].file.Path == "" {
		t.Errorf("the shared file %q differs from a fresh one", indexes[0].file.Path)
	}
}

func TestCompareFindsAnyChangeToTheFile(t *testing.T) {
	for statements, want := range map[string]error{
		"SELECT 1":                         nil,
		"DELETE FROM states WHERE seq = 7": projection.ErrDiffers,
		"UPDATE states SET tick = tick + 2 WHERE seq = 7":  projection.ErrDiffers,
		"UPDATE states SET contents = x'00' WHERE seq = 7": projection.ErrDiffers,
		"DROP INDEX states_by_body":                        projection.ErrDiffers,
		// The rows and the schema are as they were, but the index lacks those of one event.
		`DROP INDEX states_by_body; ` + indexStates + ` WHERE seq != 7; PRAGMA writable_schema = ON;
			UPDATE sqlite_schema SET sql = '` + indexStates + `' WHERE type = 'index'`: projection.ErrDiffers,
	} {
		v := newVintage(t)
		check(t, v.index.CatchUp(t.Context()))
		check(t, v.index.file.Script(statements))
		if err := Compare(t.Context(), v.path, v.store); !errors.Is(err, want) {
			t.Errorf("after %s: got %v, want %v", statements, err, want)
		}
	}
}

// BenchmarkManyLots builds the index of a tank that has taken in 20,000 lots one by one, and asks what it holds.
func BenchmarkManyLots(b *testing.B) {
	const lots = 20_000
	s := newStory(b)
	for i := range lots {
		lot := ledger.Subject{Type: ledger.SubjectLot, ID: fmt.Sprint("lots/", i), Attributes: facts("variety=Grenache")}
		s.write(ledger.Event{Kind: ledger.KindDescribe, EventTime: *march(1), Subject: &lot})
		s.write(ledger.Event{Kind: ledger.KindReceive, EventTime: *march(1), Postings: []ledger.Posting{in("T1", lot.ID, 10), out(ledger.AccountSupply, -10)}})
	}
	check(b, s.store.CatchUp(b.Context()))
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			check(b, openIndex(b, "", s.store).CatchUp(b.Context()))
		}
	})
	check(b, s.index.CatchUp(b.Context()))
	b.Run("ask", func(b *testing.B) {
		for b.Loop() {
			if got := len(s.composition("T1", now).Origins); got != lots {
				b.Fatalf("%d lots are named", got)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(contents{wine: parcel{{unknownLot, 5}, {"lots/1", 1 << 40}, {"lots/12", 7}, {tracesLot, 1}}}.encode())
	f.Add(contents{owed: 300}.encode())
	f.Add([]byte{0, 3, 200})
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := decode(data)
		if again, failed := decode(c.encode()); err == nil && (failed != nil || fmt.Sprint(again) != fmt.Sprint(c)) {
			t.Errorf("%v came back as %v, %v", c, again, failed)
		}
	})
}
