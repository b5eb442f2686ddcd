package review_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// anyLine returns a movement among a few vessels, so that the lines of an order depend on each other.
func (o office) anyLine(random *rand.Rand) review.Line {
	vessels, err := o.store.Vessels()
	must(o.T, err)
	vessel := func() string { return vessels[random.IntN(min(len(vessels), 8))].ID }
	several := func() []review.Share {
		return []review.Share{{Vessel: vessel(), Litres: units.Typed(random.IntN(2) * 700)}, {Vessel: vessel()}}
	}
	line := review.Line{Kind: ledger.KindTransfer, From: vessel(), To: vessel(), Litres: units.Typed(1000 + random.IntN(9000))}
	switch random.IntN(5) {
	case 0:
		line.Kind, line.To, line.Destinations = ledger.KindTop, "", several()
	case 1:
		line.Kind, line.From, line.Sources, line.Loss = ledger.KindBlend, "", several(), 300
	case 2:
		line.Kind, line.From, line.NewLot = ledger.KindReceive, "", &proposal.NewLot{Name: fmt.Sprint("new ", random.IntN(2))}
	case 3:
		adjusts := o.events(isAdjust)
		line = review.Line{Explains: []int64{adjusts[random.IntN(3)].Seq}, Litres: 10}
	}
	return line
}

func TestAWorkOrderDoesWhatItShows(t *testing.T) {
	o, random := newOffice(t, 1), rand.New(rand.NewPCG(1, 7))
	booked := 0
	for round := range 60 {
		ask := review.Ask{Rationale: fmt.Sprint("work order ", round)}
		for range 1 + random.IntN(4) {
			ask.Lines = append(ask.Lines, o.anyLine(random))
		}
		want, head := o.books(nil), o.store.Head().Seq
		proposed, err := o.Propose(t.Context(), ask, review.Author{Name: "jonas"}, false)
		if mistake.Is(err) && strings.HasPrefix(err.Error(), "line ") {
			continue
		}
		must(t, err)
		for _, e := range proposed.Effects {
			want[e.VesselID] += e.After - e.Before
		}
		maps.DeleteFunc(want, func(_ string, v ledger.Volume) bool { return v == 0 })
		receipts, err := o.Confirm(t.Context(), []review.Shown{{ID: proposed.ID, Preview: proposed.Preview}}, "mara", "")
		must(t, err)
		if r := receipts[0]; r.Refusal != "" || r.First != head+1 || !maps.Equal(o.books(nil), want) {
			t.Fatalf("%+v gave %+v and %v, want %v", ask, r, o.books(nil), want)
		}
		booked += len(ask.Lines)
	}
	lots, err := o.store.Subjects(ledger.SubjectLot)
	must(t, err)
	described := 0
	for _, lot := range lots {
		if strings.HasPrefix(lot.Name, "new ") {
			described++
		}
	}
	if booked < 20 || described != 2 {
		t.Errorf("%d lines were booked, with %d new lots", booked, described)
	}
}

func TestAnApprovalBooksOnlyWhatItsPreviewShowed(t *testing.T) {
	o := newOffice(t, 1)
	tank, _ := o.fullest()
	vessels, err := o.store.Vessels()
	must(t, err)
	barrel := vessels[0].ID
	for _, v := range vessels {
		if v.Class == "barrel" && o.books(nil)[v.ID] > 100*ledger.Litre {
			barrel = v.ID
		}
	}
	propose := func(line review.Line) proposal.Receipt {
		line.At, line.Again = "now", true
		r, err := o.Propose(t.Context(), review.Ask{Line: line, Rationale: "4417"}, review.Author{Name: "jonas"}, false)
		must(t, err)
		return r
	}
	confirm := func(id, preview string) proposal.Receipt {
		receipts, err := o.Confirm(t.Context(), []review.Shown{{ID: id, Preview: preview}}, "mara", "")
		must(t, err)
		return receipts[0]
	}
	top := propose(review.Line{Kind: ledger.KindTop, From: tank, To: barrel, Litres: units.Typed(90 * ledger.Litre)})
	// With more room in the barrel, less of the topping is a loss.
	sample := propose(review.Line{Kind: ledger.KindSample, From: barrel, Litres: units.Typed(30 * ledger.Litre)})
	confirm(sample.ID, sample.Preview)
	head := o.store.Head().Seq
	refused := confirm(top.ID, top.Preview)
	if !refused.Changed || o.store.Head().Seq != head || refused.Effects[1].Evaporated >= top.Effects[1].Evaporated {
		t.Fatalf("after %+v, got %+v", top, refused)
	}
	if r := confirm(top.ID, refused.Preview); r.Status != proposal.Approved {
		t.Errorf("the new preview gave %+v", r)
	}
}
