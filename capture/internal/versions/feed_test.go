package versions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// app is two tables in memory, with a feed on them and the store of a ledger.
type app struct {
	*testing.T
	feed        Feed
	tables      []capture.Selection
	tanks, work map[int]int
	now         time.Time
	// before is called before each reading, and read counts the rows of the last.
	before func() error
	read   int

	at    capture.Checkpoint
	notes int // how many the last version wrote
}

func newApp(t *testing.T, tanks, work int) *app {
	a := &app{T: t, tanks: map[int]int{}, work: map[int]int{}, now: time.Unix(1e9, 0), before: func() error { return nil }}
	a.feed = Feed{Reader: a, Origin: capture.FromPoll, Every: time.Millisecond, Recent: 5, Patience: 20 * time.Millisecond}
	a.tables = []capture.Selection{
		{Table: "tanks", Columns: []string{"id", "litres"}, Key: []string{"id"}},
		{Table: "work", Columns: []string{"id", "litres"}, Key: []string{"id"}, ChangesOnly: true},
	}
	for id := range tanks {
		a.tanks[id+1] = 100
	}
	for id := range work {
		a.work[id+1] = 10
	}
	a.snapshot()
	return a
}

func (a *app) snapshot() {
	tick, err := a.feed.Snapshot(a.Context(), a.tables, func(row capture.Change) error {
		if row.Table != 0 {
			a.Error("the snapshot has a row of the log")
		}
		return nil
	})
	a.must(err)
	a.at.Notes = map[string][]byte{}
	a.store(tick)
}

func (a *app) Read(_ context.Context, request Request, row func(int, capture.Row) error) (Version, error) {
	if err := a.before(); err != nil {
		return Version{}, err
	}
	a.read = 0
	for i, rows := range []map[int]int{a.tanks, a.work} {
		q := request.Queries[i]
		floor, _ := strconv.Atoi(q.Floor)
		for n, id := range slices.SortedFunc(maps.Keys(rows), func(a, b int) int { return cmp.Compare(b, a) }) {
			if q.Floor != "" && id < floor || n == q.Newest && n > 0 {
				break
			}
			values := capture.Row{capture.NumberValue(strconv.Itoa(id)), capture.NumberValue(strconv.Itoa(rows[id])), {Type: capture.Null}}
			if err := row(i, values[:len(q.Columns)]); err != nil {
				return Version{}, err
			}
			a.read++
		}
	}
	return Version{Time: a.now, Label: "poll"}, nil
}

func (a *app) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *app) store(batch capture.Batch) {
	a.at.Position, a.at.Memory, a.notes = batch.Checkpoint.Position, batch.Checkpoint.Memory, a.notes+len(batch.Notes)
	maps.Copy(a.at.Notes, batch.Notes)
	maps.DeleteFunc(a.at.Notes, func(_ string, value []byte) bool { return value == nil })
}

// poll starts a stream from the store, and stores its first version.
func (a *app) poll() (changes []string, err error) {
	a.notes = 0
	stream, err := a.feed.Stream(a.Context(), a.tables, a.at)
	for batch := (capture.Batch{}); err == nil && !batch.CaughtUp; {
		if batch, err = stream.Next(a.Context()); err == nil && !batch.More {
			a.store(batch)
		}
		for _, c := range batch.Changes {
			row := slices.Concat(c.New, c.Old)
			changes = append(changes, fmt.Sprintf("%c%s %s", " +~-"[c.Op], a.tables[c.Table].Table, row[0].Text))
		}
	}
	return changes, err
}

func (a *app) expect(want ...string) {
	a.Helper()
	got, err := a.poll()
	a.must(err)
	if !slices.Equal(got, want) {
		a.Fatalf("got %q, want %q", got, want)
	}
}

func TestTheNotesAloneCarryTheFeedOn(t *testing.T) {
	a, random := newApp(t, 20, 0), rand.New(rand.NewPCG(7, 7))
	positions := map[string]bool{}
	for range 100 {
		before := maps.Clone(a.tanks)
		for range 4 {
			if id := 1 + random.IntN(30); random.IntN(4) == 0 {
				delete(a.tanks, id)
			} else {
				a.tanks[id] = random.IntN(3)
			}
		}
		var want []string
		for id := range 31 {
			was, had := before[id]
			if now, has := a.tanks[id]; had != has || now != was {
				want = append(want, fmt.Sprintf("%stanks %d", map[[2]bool]string{{false, true}: "+", {true, true}: "~", {true, false}: "-"}[[2]bool{had, has}], id))
			}
		}
		got, err := a.poll()
		a.must(err)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if len(want) > 0 && positions[a.at.Position] {
			t.Fatalf("position %s came twice", a.at.Position)
		}
		positions[a.at.Position] = true
	}
}

func TestAPositionThatWasLostIsNotGivenToOtherChanges(t *testing.T) {
	a := newApp(t, 2, 0)
	stored := a.at
	after := func(litres int) string {
		a.at, a.tanks[1] = stored, litres
		a.at.Notes = maps.Clone(stored.Notes)
		a.expect("~tanks 1")
		return a.at.Position
	}
	if first, other, again := after(90), after(80), after(90); first == other || first != again {
		t.Errorf("the positions are %q, %q for other changes, and %q for the same", first, other, again)
	}
}

func TestALargeCellarHasSmallNotesAndRewritesFew(t *testing.T) {
	a, size := newApp(t, 70_000, 0), 0
	for key, value := range a.at.Notes {
		size += len(key) + len(value)
	}
	if size > 1200<<10 || len(a.at.Notes) > pages {
		t.Errorf("%d notes take %d bytes", len(a.at.Notes), size)
	}
	a.tanks[12] = 0
	a.expect("~tanks 12")
	if a.notes != 1 {
		t.Errorf("one change wrote %d notes", a.notes)
	}
}

func TestALogIsWatchedFromAFloor(t *testing.T) {
	a := newApp(t, 1, 1000)
	a.expect()
	if a.read != 1+5 {
		t.Errorf("a poll read %d rows", a.read)
	}
	for id := 1002; id <= 1010; id++ {
		a.work[id] = 10
	}
	a.work[996], a.work[995] = 11, 11
	a.expect("~work 996", "+work 1002", "+work 1003", "+work 1004", "+work 1005", "+work 1006", "+work 1007", "+work 1008", "+work 1009", "+work 1010")

	a.now = a.now.Add(watchedFor - time.Second)
	a.expect()
	a.work[1001] = 10 // It commits late, and is no longer among the newest.
	delete(a.work, 997)
	a.expect("-work 997", "+work 1001")

	a.now = a.now.Add(time.Second)
	a.expect()
	a.expect()
	if a.read != 1+5 {
		t.Errorf("after the hour, a poll read %d rows", a.read)
	}
}

func TestASensorGivesItsNewestRowsOldestFirst(t *testing.T) {
	a := newApp(t, 1, 100)
	a.tables[1].ChangesOnly, a.tables[1].Latest = false, true
	var keys []string
	tick, err := a.feed.Snapshot(t.Context(), a.tables, func(row capture.Change) error {
		keys = append(keys, row.New[0].Text)
		return nil
	})
	a.must(err)
	if !slices.Equal(keys, []string{"1", "96", "97", "98", "99", "100"}) {
		t.Errorf("the snapshot has the keys %q", keys)
	}
	a.store(tick)
	a.work[101], a.work[102] = 10, 10
	a.expect("+work 101", "+work 102")
	a.work = nil
	a.expect()
}

func TestALogWithNegativeKeysHasAFloorToo(t *testing.T) {
	a := newApp(t, 1, 0)
	for id := -20; id < 2; id++ {
		a.work[id] = 10
	}
	a.snapshot()
	a.work[2] = 10
	a.expect("+work 2")
}

func TestALogThatComesBackIsNoNewWork(t *testing.T) {
	a := newApp(t, 1, 100)
	history := a.work
	a.work, a.tanks[1] = nil, 90
	a.expect("~tanks 1")
	a.work = history
	a.work[101] = 10
	a.expect("+work 101")
}

func TestALogMayBeNumberedAnew(t *testing.T) {
	a := newApp(t, 1, 100)
	a.work = map[int]int{1: 10}
	a.expect()
	a.work[2] = 10
	a.expect("+work 2")
}

func TestALogMayBeMappedAnewButNoOtherTable(t *testing.T) {
	a := newApp(t, 1, 3)
	a.tables[1].Columns, a.work[4] = []string{"id", "litres", "note"}, 10
	a.expect("+work 4")
	a.work[1] = 11
	a.expect("~work 1")

	a.tables[0].Columns = a.tables[1].Columns
	if _, err := a.poll(); !isGap(err) {
		t.Errorf("got %v, want a gap", err)
	}
}

func TestAnEmptyTableIsNotBelieved(t *testing.T) {
	a := newApp(t, 3, 0)
	full := a.tanks
	a.tanks = nil
	if _, err := a.poll(); err == nil || !strings.Contains(err.Error(), "tanks is suddenly empty") {
		t.Fatalf("got %v", err)
	}
	from := func(context.Context) (capture.Checkpoint, error) { return a.at, nil }
	if err := a.feed.Audit(t.Context(), a.tables, capture.Auditor{From: from}); err == nil {
		t.Error("an audit believes it")
	}
	a.tanks, full[2] = full, 90
	a.expect("~tanks 2")
}

func TestATableThatIsFillingIsWaitedFor(t *testing.T) {
	t.Parallel()
	a := newApp(t, 10, 0)
	a.feed.Patience = 0
	restored := []int{0, 2, 10}
	a.before = func() error {
		clear(a.tanks)
		for id := range restored[0] {
			a.tanks[id+1] = 100
		}
		restored = restored[min(1, len(restored)-1):]
		return nil
	}
	a.expect()

	restored = []int{4}
	a.expect("-tanks 5", "-tanks 6", "-tanks 7", "-tanks 8", "-tanks 9", "-tanks 10")
}

func TestOnlyPassingErrorsAreWaitedOut(t *testing.T) {
	a := newApp(t, 1, 0)
	a.feed.Patience = 0
	away, broken := errors.New("away"), errors.New("broken")
	errs := []error{Passing(away), Passing(away), broken}
	a.before = func() (err error) {
		err, errs = errs[0], errs[1:]
		return err
	}
	if _, err := a.poll(); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}

func TestAnotherMemoryIsRefused(t *testing.T) {
	a := newApp(t, 1, 0)
	for name := range a.at.Notes {
		a.at.Notes[name] = a.at.Notes[name][:5]
	}
	if _, err := a.poll(); !isGap(err) {
		t.Errorf("damaged notes give %v, want a gap", err)
	}
	a.at.Memory = []byte("\x01{}")
	if _, err := a.poll(); !isGap(err) {
		t.Errorf("a log's memory gives %v, want a gap", err)
	}
	a.at.Memory = []byte(`{"versions": 2}`)
	if _, err := a.poll(); err == nil || isGap(err) {
		t.Errorf("a later memory gives %v, want a refusal", err)
	}
}

// Ledgers hold these bytes, so they must keep their meaning.
func TestTheStoredFormatStays(t *testing.T) {
	a := newApp(t, 1, 1)
	a.tanks[1] = 90
	a.expect("~tanks 1")
	got := fmt.Sprintf("%s %s %x", a.at.Position, a.at.Memory, a.at.Notes[noteName("tanks", pageOf("\x03\x011"))])
	const want = `poll 1-3f08032eda78162b {"versions":1,"n":1,"digest":"3f08032eda78162b","tables":{"tanks":{"columns":["id","litres"],"key":["id"]},` +
		`"work":{"columns":["id","litres"],"key":["id"]}}} 03030131134dbb17de59514a ["tanks/560" "work/560"]`
	got = fmt.Sprintf("%s %q", got, slices.Sorted(maps.Keys(a.at.Notes)))
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func isGap(err error) bool {
	_, is := errors.AsType[*capture.GapError](err)
	return is
}
