package review_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
)

// office is a desk on a generated ledger, with no bridge running.
type office struct {
	*review.Desk
	*testing.T
	ledger *ledgertest.Ledger
	store  *projection.Store
}

func newOffice(t *testing.T, seed uint64) office {
	t.Parallel()
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: "+ledgertest.Site))
	must(t, err)
	l := ledgertest.New(t, ledgertest.Small(seed).Tidy()).WriteAll()
	store, err := projection.Open(cfg.ProjectionPath(), l.Log)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	must(t, store.CatchUp(t.Context()))
	return office{review.New(site.Of(cfg, l.Log, nil), store), t, l, store}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// books returns each vessel's volume at a time, or now for nil.
func (o office) books(at *time.Time) map[string]ledger.Volume {
	holdings, err := o.store.Holdings(projection.Scope{AsOf: at})
	must(o.T, err)
	books := map[string]ledger.Volume{}
	for _, h := range holdings {
		books[h.VesselID] += h.Volume
		if at == nil && h.Volume < 0 {
			o.Errorf("%+v is below zero", h)
		}
	}
	return books
}

func (o office) decide(status proposal.Status, id, by string) proposal.Receipt {
	receipts, err := o.Decide(o.Context(), status, []string{id}, by, "")
	must(o.T, err)
	return receipts[0]
}

func (o office) events(keep func(ledger.Event) bool) []ledger.Event {
	return slices.DeleteFunc(slices.Clone(o.ledger.Events), func(e ledger.Event) bool { return !keep(e) })
}

func isAdjust(e ledger.Event) bool { return e.Kind == ledger.KindAdjust }

// fullest returns the vessel that holds most.
func (o office) fullest() (string, ledger.Volume) {
	books := o.books(nil)
	id := slices.MaxFunc(slices.Sorted(maps.Keys(books)), func(a, b string) int { return int(books[a] - books[b]) })
	return id, books[id]
}

func TestCorrectionsDoWhatTheySayAndNeverContradictADip(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			o, random := newOffice(t, seed), rand.New(rand.NewPCG(seed, 6))
			vessels, err := o.store.Vessels()
			must(t, err)
			dips := o.events(func(e ledger.Event) bool { return e.Reading != nil })
			atDips := func() (volumes []ledger.Volume) {
				for _, dip := range dips {
					volumes = append(volumes, o.books(&dip.EventTime)[dip.Reading.VesselID])
				}
				return volumes
			}
			measured, booked := atDips(), 0
			for range 40 {
				ask := review.Ask{Reverses: 1 + random.Int64N(o.store.Head().Seq), Line: review.Line{Reason: "test"}}
				if e, _, _ := o.store.Event(ask.Reverses); isAdjust(e) || e.Kind == ledger.KindRestate {
					continue // To reverse that is to say that its dip was wrong.
				} else if random.IntN(3) > 0 {
					ask = review.Ask{Line: review.Line{
						Kind: []ledger.Kind{ledger.KindTransfer, ledger.KindTop}[random.IntN(2)], Reason: "test", From: vessels[random.IntN(len(vessels))].ID, To: vessels[random.IntN(len(vessels))].ID, Litres: 1 + units.Typed(random.IntN(30_000)), At: o.ledger.Moment(random).Add(time.Second).Format(time.RFC3339),
					}}
				}
				want := o.books(nil)
				proposed, err := o.Propose(t.Context(), ask, review.Author{Name: "jonas"}, false)
				if mistake.Is(err) || proposed.Repeated {
					continue
				}
				must(t, err)
				for _, e := range proposed.Effects {
					want[e.VesselID] += e.After - e.Before
				}
				maps.DeleteFunc(want, func(_ string, v ledger.Volume) bool { return v == 0 })
				if r := o.decide(proposal.Approved, proposed.ID, "mara"); r.Refusal != "" || !maps.Equal(o.books(nil), want) {
					t.Fatalf("%+v gave %+v and %v, want %v", ask, r, o.books(nil), want)
				}
				booked++
			}
			if got := atDips(); booked < 10 || !slices.Equal(got, measured) {
				t.Errorf("after %d corrections the volumes at the dips are\n%v, and were\n%v", booked, got, measured)
			}
		})
	}
}

func TestExplainingInBulkAndInPartMovesNothing(t *testing.T) {
	o := newOffice(t, 1)
	before, adjusts := o.books(nil), o.events(isAdjust)
	var asks []review.Ask
	for _, e := range adjusts {
		asks = append(asks, review.Ask{Line: review.Line{Explains: []int64{e.Seq}, Reason: "evaporation"}})
	}
	asks[0].Litres = 1
	for _, repeated := range []bool{false, true} {
		receipts, err := o.Correct(t.Context(), asks, "mara", false)
		must(t, err)
		for i, r := range receipts {
			// A reversal and the reason, and what is left of the first.
			if r.Status != proposal.Approved || r.Repeated != repeated || r.Last-r.First != int64(max(2-i, 1)) {
				t.Errorf("explaining event %d gave %+v", adjusts[i].Seq, r)
			}
		}
	}
	if after := o.books(nil); len(adjusts) < 10 || !maps.Equal(before, after) {
		t.Errorf("explaining %d adjusts made %v of %v", len(adjusts), after, before)
	}
}

func TestApprovalHoldsAProposalAgainstTheBookAsItIsThen(t *testing.T) {
	o := newOffice(t, 1)
	vessel, volume := o.fullest()
	var ids []string
	for _, kind := range []ledger.Kind{ledger.KindBottle, ledger.KindDispatch} {
		r, err := o.Propose(t.Context(), review.Ask{Line: review.Line{Kind: kind, From: vessel, Litres: units.Typed(volume), Reason: "all of it", At: "now"}}, review.Author{Name: "Claude", Agent: true}, false)
		must(t, err)
		ids = append(ids, r.ID)
	}
	if r := o.decide(proposal.Approved, ids[0], "claude"); !strings.Contains(r.Refusal, "only people") || o.books(nil)[vessel] != volume {
		t.Errorf("the agent's own approval gave %+v", r)
	}
	receipts, err := o.Decide(t.Context(), proposal.Approved, ids, "mara", "")
	must(t, err)
	if receipts[0].Status != proposal.Approved || receipts[1].Status != proposal.Pending || receipts[1].Refusal == "" || o.books(nil)[vessel] != 0 {
		t.Errorf("emptying a vessel twice gave %+v", receipts)
	}
	if r := o.decide(proposal.Rejected, ids[1], "mara"); r.Status != proposal.Rejected {
		t.Errorf("rejecting gave %+v", r)
	}
	if r := o.decide(proposal.Approved, ids[1], "lena"); !strings.Contains(r.Refusal, "rejected already, by mara") {
		t.Errorf("approving what was rejected gave %+v", r)
	}
}

func TestWhatCannotBeProposedSaysWhy(t *testing.T) {
	o := newOffice(t, 1)
	vessel, volume := o.fullest()
	adjust, opening := o.events(isAdjust)[0], o.events(func(e ledger.Event) bool { return e.Kind == ledger.KindOpeningBalance })[0]
	sample := func(change func(*review.Ask)) review.Ask {
		ask := review.Ask{Line: review.Line{Kind: ledger.KindSample, From: vessel, Litres: units.Typed(ledger.Litre), Reason: "lab"}}
		change(&ask)
		return ask
	}
	for says, ask := range map[string]review.Ask{
		"no kind of movement":        sample(func(a *review.Ask) { a.Kind = "pour" }),
		"there is no vessel":         sample(func(a *review.Ask) { a.From = "T999" }),
		"leaves the cellar":          sample(func(a *review.Ask) { a.To = vessel }),
		"went to":                    sample(func(a *review.Ask) { a.Kind = ledger.KindTransfer }),
		"above zero":                 sample(func(a *review.Ask) { a.Litres = -1 }),
		"which is less than":         sample(func(a *review.Ask) { a.Litres = units.Typed(volume + 1) }),
		"in the future":              sample(func(a *review.Ask) { a.At = "2999-01-01" }),
		"before the opening balance": sample(func(a *review.Ask) { a.At = "2025-01-01" }),
		"the time":                   sample(func(a *review.Ask) { a.At = "01/02/2026" }),
		"reason or rationale":        sample(func(a *review.Ask) { a.Reason = " " }),
		"too long":                   sample(func(a *review.Ask) { a.Rationale = strings.Repeat("x", 5000) }),
		"and would hold":             {Line: review.Line{Kind: ledger.KindReceive, To: vessel, Litres: 1e9, Reason: "press"}},
		"is no adjust":               {Line: review.Line{Explains: []int64{1}, Reason: "spilt"}},
		"no more than that":          {Line: review.Line{Explains: []int64{adjust.Seq}, Litres: 1e9, Reason: "spilt"}},
		"what the reason is":         {Line: review.Line{Explains: []int64{adjust.Seq}, Reason: "Unknown"}},
		"there is no event":          {Reverses: 1e6, Line: review.Line{Reason: "twice"}},
		"moved nothing":              {Reverses: 1, Line: review.Line{Reason: "twice"}},
		"is an opening balance":      {Reverses: opening.Seq, Line: review.Line{Reason: "twice"}},
	} {
		if _, err := o.Propose(t.Context(), ask, review.Author{Name: "jonas"}, false); !mistake.Is(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error that says %q", err, says)
		}
	}
}

func TestOneAuthorCannotFloodTheQueue(t *testing.T) {
	o := newOffice(t, 1)
	vessel, _ := o.fullest()
	propose := func(by string, n int) error {
		_, err := o.Propose(t.Context(), review.Ask{Line: review.Line{Kind: ledger.KindSample, From: vessel, Litres: units.Typed(n), Reason: "lab"}}, review.Author{Name: by}, false)
		return err
	}
	for n := range 200 {
		must(t, propose("jonas", 1+n))
	}
	must(t, propose("jonas", 200)) // It is there already.
	if err := propose("jonas", 201); err == nil || !strings.Contains(err.Error(), "too many proposals") {
		t.Errorf("one more gave %v", err)
	}
	must(t, propose("lena", 201))
}
