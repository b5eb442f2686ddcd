package habits

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
)

var east = time.FixedZone("east", 10*3600)

// sums are the figures that a reversal can take back by subtraction.
type sums struct {
	Shortage, Surplus, Explained                  ledger.Volume
	Adjusts, Inferred, Entries, Late, OverOneWeek int
}

// naive counts every event, and counts a reversal as minus the event that it undoes.
func naive(events []ledger.Event, q Question) map[string]sums {
	all := map[string]sums{}
	for _, e := range events {
		if q.KnownAt != nil && e.RecordedTime.After(*q.KnownAt) || q.From != nil && e.EventTime.Before(*q.From) || q.AsOf != nil && e.EventTime.After(*q.AsOf) {
			continue
		}
		n := 1
		if e.Reverses != nil {
			n, e = -1, events[*e.Reverses-1]
		}
		if len(e.Postings) == 0 || e.Kind == "opening_balance" || e.Kind == "restate" {
			continue
		}
		year, week := e.EventTime.In(east).ISOWeek()
		names, short := []string{"total", "operator " + e.Operator, fmt.Sprintf("week %d-W%02d", year, week)}, ledger.Volume(0)
		for _, p := range e.Postings {
			if p.VesselID != "" && !slices.Contains(names, "vessel "+p.VesselID) {
				names = append(names, "vessel "+p.VesselID)
			} else if p.Account == "variance" && e.Kind == "adjust" {
				names, short = append(names, "reason "+e.Reason), p.Volume
			}
		}
		times := func(holds bool) int { return map[bool]int{true: n}[holds] }
		unknown, delay := e.Reason == "unknown", e.RecordedTime.Sub(e.EventTime)
		for _, name := range names {
			s := all[name]
			s.Shortage += short * ledger.Volume(times(unknown && short > 0))
			s.Surplus -= short * ledger.Volume(times(unknown && short < 0))
			s.Explained += short.Abs() * ledger.Volume(times(!unknown))
			s.Adjusts, s.Inferred, s.Entries = s.Adjusts+times(short != 0), s.Inferred+times(e.Basis == "inferred"), s.Entries+n
			s.Late, s.OverOneWeek = s.Late+times(delay.Hours() > 24), s.OverOneWeek+times(delay.Hours() > 168)
			all[name] = s
			if s == (sums{}) {
				delete(all, name)
			}
		}
	}
	return all
}

func sumsOf(r *Report) map[string]sums {
	all := map[string]sums{}
	add := func(name string, f Figures) {
		if f != (Figures{}) {
			all[name] = sums{f.Shortage, f.Surplus, f.Explained, f.Adjusts, f.Inferred, f.Entries, f.Late(), f.Delays[WithinMonth] + f.Delays[Longer]}
		}
	}
	add("total", r.Total)
	for by, groups := range r.Groups {
		for _, g := range groups {
			add(string(by)+" "+g.ID, g.Figures)
		}
	}
	return all
}

func TestAgainstNaiveSums(t *testing.T) {
	for seed := range uint64(3) {
		l, random := ledgertest.New(t, ledgertest.Small(seed)).WriteAll(), rand.New(rand.NewPCG(seed, 2))
		store, err := projection.Open("", l.Log)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { store.Close() })
		if err := store.CatchUp(t.Context()); err != nil {
			t.Fatal(err)
		}
		for range 25 {
			q := Question{Zone: east}
			for _, bound := range []**time.Time{&q.From, &q.AsOf, &q.KnownAt} {
				if random.IntN(2) == 0 {
					*bound = new(l.Moment(random))
				}
			}
			r, err := Ask(t.Context(), store, q)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(naive(l.Events, q), sumsOf(r)); diff != "" {
				t.Fatalf("seed %d, %+v:\n%s", seed, q, diff)
			}
		}
	}
}

func TestWhoseDelayItIs(t *testing.T) {
	commit := time.Date(2026, 3, 9, 20, 0, 0, 0, time.UTC) // the 10th in the east
	const nobody = Band(-1)
	for _, c := range []struct {
		name   string
		kind   ledger.Kind
		origin ledger.Origin
		before time.Duration
		stated string
		want   Band
	}{
		{"entered at once", ledger.KindRack, ledger.OriginLog, time.Second, "", WithinDay},
		{"just in time", ledger.KindRack, ledger.OriginLog, day, "", WithinDay},
		{"just late", ledger.KindRack, ledger.OriginLog, day + time.Second, "", WithinThreeDays},
		{"forgotten", ledger.KindAdjust, ledger.OriginLog, 31 * day, "", Longer},
		{"entered ahead", ledger.KindRack, ledger.OriginLog, -time.Hour, "", WithinDay},
		{"dated today", ledger.KindRack, ledger.OriginLog, 0, "2026-03-10", WithinDay},
		{"no time", ledger.KindRack, ledger.OriginLog, 0, "", Untimed},
		{"an impossible time", ledger.KindRack, ledger.OriginLog, 0, "0000-00-00", Untimed},
		{"imported", ledger.KindRack, ledger.OriginFile, 9 * day, "", Untimed},
		{"an old adjust that was explained", ledger.KindAdjust, ledger.OriginPerson, 425 * day, "", Untimed},
		{"the movement that explains one", ledger.KindDispatch, ledger.OriginPerson, 425 * day, "", Untimed},
		{"an early opening", ledger.KindOpeningBalance, ledger.OriginPerson, 60 * day, "", nobody},
		{"a restate", ledger.KindRestate, ledger.OriginLog, 2 * day, "", nobody},
		{"a resync", ledger.KindAdjust, ledger.OriginSnapshot, 0, "", nobody},
	} {
		// The bridge was away for a week each time.
		e := ledger.Event{Kind: c.kind, EventTime: commit.Add(-c.before), RecordedTime: commit.Add(7 * day)}
		e.Evidence = ledger.Evidence{Origin: c.origin, CommitTime: commit, StatedTime: c.stated}
		f := figuresOf(&e, east)
		if got := Band(slices.Index(f.Delays[:], 1)); got != c.want {
			t.Errorf("%s is in band %d, want %d", c.name, got, c.want)
		}
	}
}

func TestACountThatIsLoadedLateDoesNotBlameTheBridge(t *testing.T) {
	taken := time.Date(2026, 3, 9, 20, 0, 0, 0, time.UTC)
	for request, want := range map[string]int{"": 1, "stock-take/1": 0} {
		var b Bridge
		b.add(&ledger.Event{RecordedTime: taken.Add(7 * day), Evidence: ledger.Evidence{Origin: ledger.OriginFile, CommitTime: taken, Request: request}})
		if b.HeldUp != want {
			t.Errorf("with the request %q, %d were held up, want %d", request, b.HeldUp, want)
		}
	}
}
