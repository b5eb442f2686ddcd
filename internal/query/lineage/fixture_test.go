package lineage

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// story is a log in memory that a test fills by hand, with an index that follows it.
type story struct {
	sink.Log
	t       testing.TB
	events  []ledger.Event
	records []ledger.Record
	head    ledger.Head
	// today is the day of March on which the next events are recorded.
	today int

	path  string
	store *projection.Store
	index *Index
}

func newStory(t testing.TB) *story {
	s := &story{t: t, today: 20, path: filepath.Join(t.TempDir(), "lineage")}
	s.store, s.index = follow(t, s, s.path)
	return s
}

// follow opens a temporary projection of a log, and an index of that.
func follow(t testing.TB, log sink.Log, path string) (*projection.Store, *Index) {
	t.Helper()
	store, err := projection.Open("", log)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	return store, openIndex(t, path, store)
}

func openIndex(t testing.TB, path string, store *projection.Store) *Index {
	t.Helper()
	index, err := Open(path, store)
	check(t, err)
	t.Cleanup(func() { index.Close() })
	return index
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *story) Status(context.Context) (sink.Status, error) { return sink.Status{Head: s.head}, nil }

func (s *story) Read(_ context.Context, offset int64, _ bool, each func(sink.Stored) error) error {
	for ; offset < int64(len(s.records)); offset++ {
		if err := each(sink.Stored{Offset: offset, Data: s.records[offset].Data()}); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) Event(seq int64) (ledger.Event, int64, error) { return s.events[seq-1], 0, nil }

func march(day int) *time.Time { return new(time.Date(2026, 3, day, 12, 0, 0, 0, time.UTC)) }

// book is write, after which the projection catches up.
func (s *story) book(whole ledger.Event) int64 {
	s.t.Helper()
	first := s.write(whole)
	check(s.t, s.store.CatchUp(s.t.Context()))
	return first
}

// write appends an event, in parts if it is large, and returns its first seq.
func (s *story) write(whole ledger.Event) int64 {
	s.t.Helper()
	first := s.head.Seq + 1
	whole.Site, whole.Basis, whole.Evidence.Origin = "hillside", ledger.Stated, ledger.OriginLog
	whole.ID = ledger.NewID(whole.Site, 1, "", first)
	for _, e := range ledger.Split(whole) {
		e.ID = ledger.NewID(e.Site, 1, "", s.head.Seq+1)
		record, err := s.head.Append(&e, *march(s.today), s)
		check(s.t, err)
		s.events, s.records = append(s.events, e), append(s.records, record)
	}
	return first
}

// on books work that was done on a day of March.
func (s *story) on(day int, kind ledger.Kind, postings ...ledger.Posting) int64 {
	s.t.Helper()
	return s.book(ledger.Event{Kind: kind, EventTime: *march(day), Reason: "test", Postings: postings})
}

func (s *story) receive(day int, vessel, lot string, litres float64) int64 {
	s.t.Helper()
	return s.on(day, ledger.KindReceive, in(vessel, lot, litres), out(ledger.AccountSupply, -litres))
}

func (s *story) reverse(seq int64) { s.t.Helper(); s.book(s.events[seq-1].Reversal()) }

// describe gives a lot attributes such as "variety=Syrah".
func (s *story) describe(lot string, attributes ...string) {
	s.t.Helper()
	s.book(ledger.Event{Kind: ledger.KindDescribe, EventTime: *march(1), Subject: &ledger.Subject{
		Type: ledger.SubjectLot, ID: lot, Name: lot, Attributes: facts(attributes...),
	}})
}

func facts(attributes ...string) (facts []ledger.Fact) {
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		facts = append(facts, ledger.Fact{Name: name, Value: value})
	}
	return facts
}

func in(vessel, lot string, litres float64) ledger.Posting {
	return ledger.Posting{Account: ledger.AccountVessel, VesselID: vessel, Vessel: vessel, LotID: lot, Lot: lot, Volume: ledger.Volume(litres * 1000)}
}

func out(account ledger.Account, litres float64) ledger.Posting {
	return ledger.Posting{Account: account, Volume: ledger.Volume(litres * 1000)}
}

func litres(v ledger.Volume) string {
	return strings.TrimSuffix(strings.TrimRight(v.String(), "0"), ".")
}

func (s *story) composition(vessel string, scope Scope) Composition {
	s.t.Helper()
	c, err := s.index.Composition(s.t.Context(), vessel, scope)
	check(s.t, err)
	return c
}

// holds checks a composition, given as in "GRE 600, SYR 400".
func (s *story) holds(vessel string, scope Scope, want string) {
	s.t.Helper()
	var origins []string
	for _, o := range s.composition(vessel, scope).Origins {
		origins = append(origins, o.Lot+" "+litres(o.Volume))
	}
	if got := strings.Join(origins, ", "); got != want {
		s.t.Errorf("%s holds %q, want %q", vessel, got, want)
	}
}

// traces checks both sides of a trace, whose ends are given as in "vessel T1 600, loss 4".
func (s *story) traces(q Question, from, to string) Trace {
	s.t.Helper()
	q.Flows = true
	trace, err := s.index.Trace(s.t.Context(), q)
	check(s.t, err)
	checkBalanced(s.t, trace)
	side := func(ends []End) string {
		var texts []string
		for _, e := range ends {
			texts = append(texts, strings.Join(strings.Fields(fmt.Sprint(e.Account, " ", cmp.Or(e.Lot, e.Vessel), " ", litres(e.Volume))), " "))
		}
		return strings.Join(texts, ", ")
	}
	if side(trace.From) != from || side(trace.To) != to {
		s.t.Errorf("the wine comes\nfrom %s\n  to %s\nwant\nfrom %s\n  to %s", side(trace.From), side(trace.To), from, to)
	}
	return trace
}

// checkBalanced holds a trace to the millilitre: both sides add up to its volume,
// and its flows take from each place just what began or arrived and did not end there.
func checkBalanced(t testing.TB, trace Trace) {
	t.Helper()
	left := map[string]ledger.Volume{}
	for sign, ends := range map[ledger.Volume][]End{+1: trace.From, -1: trace.To} {
		var sum ledger.Volume
		for _, e := range ends {
			sum, left[placeName(e.Place)] = sum+e.Volume, left[placeName(e.Place)]+sign*e.Volume
			if e.Volume <= 0 {
				t.Errorf("an end has no wine: %+v", e)
			}
		}
		if sum != trace.Volume {
			t.Errorf("a side adds up to %s L, of %s L", sum, trace.Volume)
		}
	}
	for i, f := range trace.Flows {
		left[placeName(f.From)] -= f.Volume
		left[placeName(f.To)] += f.Volume
		if i > 0 && f.EventTime.Before(trace.Flows[i-1].EventTime) {
			t.Errorf("the flow of event %d is out of order", f.Seq)
		}
	}
	for place, volume := range left {
		if volume != 0 {
			t.Errorf("the flows leave %s L in %s", volume, place)
		}
	}
}

func placeName(p Place) string {
	if p.Account == ledger.AccountVessel {
		return p.VesselID
	}
	return string(p.Account)
}
