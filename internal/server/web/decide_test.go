package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/ledger"
)

func (o office) sample(litres ledger.Volume) string {
	return o.propose(review.Ask{Rationale: "the lab's book", Line: review.Line{Kind: ledger.KindSample, From: "B-17", Litres: units.Typed(litres * ledger.Litre), At: "now"}})
}

func (o office) colleague() office {
	o.user.Name = "lena"
	return o
}

func TestAnApprovalIsBookedOnceInTheUsersOwnName(t *testing.T) {
	o, id := smallCellar(t, "")
	queue := o.get("/review").says("by an agent", "work order 4417", "B-17 goes from 185.000 to 225.000 L", "-20.000 L stay unexplained")
	o.get("/vessel?id=B-17").says("Waiting for review", "work order 4417")
	o.get("/vessel?id=T2").lacks("Waiting for review")
	o.post("/review", "by=theo&"+queue.values("approve", id)).says("Approved by mara", "T12 was 20.000 L short")
	head := o.head()
	o.post("/review", queue.values("approve", id)).says("Approved by mara").lacks("lready")
	o.colleague().post("/review", queue.values("approve", id)).says("1 had already been approved by mara")
	o.get("/review").lacks("pproved by")
	if o.head() != head {
		t.Error("a second approval booked more")
	}
	o.get("/event/15").says("Top of 40.000 L", "Proposed by assistant", "Approved by mara")
	o.get("/vessel?id=T12").says("On the book 4,920.000 L", "Unexplained 20 L short", "Reversed by event 14").lacks("Waiting for review")
	o.get("/unexplained").says("2 adjusts", "−20.000").lacks("−60.000")
}

func TestTheQueueHasEachGapOnceAndTheMostLitresFirst(t *testing.T) {
	o, _ := smallCellar(t, "")
	o.sample(1)
	o.sample(50)
	wantOrder := func(titles ...string) {
		t.Helper()
		rest := o.get("/review").says("All 4").text()
		for _, title := range titles {
			var found bool
			if _, rest, found = strings.Cut(rest, title); !found {
				t.Fatalf("%q is out of place in %s", title, o.get("/review").text())
			}
		}
	}
	wantOrder("T12 by an agent 60 L", "B-17 by an agent 50 L", "T2 3 L", "B-17 by an agent 1 L")
	o.confirm(o.get("/event/" + gapSeq + "/explain?reason=a+leak&litres=15"))
	wantOrder("B-17 by an agent 50 L", "T12 by an agent 45 L", "T2 3 L", "B-17 by an agent 1 L")
	if all := o.get("/unexplained").says("T12 A proposal waits").values("tick", ""); all != "tick=adjust-"+smallGapSeq {
		t.Errorf("tick all sends %s", all)
	}
}

func TestEachTickedLineHasItsOwnOutcome(t *testing.T) {
	o, top := smallCellar(t, "")
	for _, litres := range []ledger.Volume{1, 2, 3} {
		o.sample(litres)
	}
	rejected, large, larger := o.sample(4), o.sample(170), o.sample(180)
	queue := o.post("/review", "reason=checked&"+o.get("/review").values("tick", ""))
	if ticked := strings.Count(queue.markup, " checked>"); ticked != 8 || queue.values("reason", "") != "reason=checked" {
		t.Errorf("%d of 8 are ticked, with %s", ticked, queue.values("reason", ""))
	}
	o.post("/review", "approve=ticked").says("Tick at least one")
	o.post("/review", "explain=ticked&reason=a+leak&"+queue.values("item", large)).says("Nothing was explained")
	o.colleague().post("/review", queue.values("reject", rejected)).says("Rejected by lena")
	for range 2 {
		o.post("/review", "approve=ticked&"+queue.values("item", "")).
			says("Approved 5 of 7", "1 had already been rejected by lena", "Sample of 170.000 L from B-17", "was refused", "Left to explain: 1 adjust").lacks(larger)
	}
	o.get("/vessel?id=B-17").says("On the book 39.000 L")
	o.post("/review", "explain=ticked&reason=&"+queue.values("item", "adjust")).says("needs a reason")
	o.post("/review", "explain=ticked&reason=a+leak&"+queue.values("item", "adjust")+"&"+queue.values("item", top)).
		says(`"a leak" as the reason for 3.000 L`, "Left to approve or reject: 1 proposal", "T12 was 20.000 L short")
}

func TestAFormIsFinishedThoughItsSenderHasLeft(t *testing.T) {
	o, _ := smallCellar(t, "")
	form := "from=/unexplained&explain=ticked&reason=a+leak&" + o.get("/unexplained").values("item", "")
	left, cancel := context.WithCancel(auth.With(t.Context(), o.user))
	cancel()
	r := httptest.NewRequestWithContext(left, http.MethodPost, "/review", strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	o.page.ServeHTTP(httptest.NewRecorder(), r)
	o.get("/unexplained").says("Explained 2 of 2", "Every litre is accounted for")
	head := o.head()
	o.post("/review", form).says("Explained 2 of 2")
	if o.head() != head {
		t.Error("the same form booked more")
	}
}

func TestAReasonInBulkLeavesAGapThatHasShrunk(t *testing.T) {
	o, _ := smallCellar(t, "")
	list := o.get("/unexplained")
	o.colleague().confirm(o.get("/event/" + gapSeq + "/explain?reason=a+leak&litres=45"))
	o.post("/review", "from=/unexplained&explain=ticked&reason=evaporation&"+list.values("item", "")).
		says("Explained 1 of 2", "1 had already been dealt with by lena", "−15.000")
}

func TestOnlyItsAuthorWithdrawsAProposal(t *testing.T) {
	o, id := smallCellar(t, "")
	o.get("/review").lacks("Withdraw")
	o.post("/withdraw", "withdraw="+id).says("only its author")
	o.user = auth.User{Name: "assistant", Role: auth.Agent}
	o.post("/withdraw", o.get("/review").lacks("Approve").values("withdraw", id)).says("Withdrawn by assistant", "T12 was 60.000 L short")
}

func TestACorrectionIsShownBeforeItIsBooked(t *testing.T) {
	for name, c := range map[string]struct {
		path          string
		preview, then []string
	}{
		"a reason": {
			"/explain?reason=a+leak&litres=45",
			[]string{"T12 stays at 4,920.000 L", "-15.000 L stay unexplained"}, []string{"Unexplained 15 L short", "a leak"},
		},
		"a movement out of the cellar": {
			"/explain?kind=dispatch&reason=sold&other=",
			[]string{"Dispatch of 60.000 L from T12"}, []string{"Unexplained 0 L short", "to dispatch"},
		},
		"a movement to a vessel that was not dipped": {
			"/explain?kind=transfer&other=b-17&litres=40&reason=order+4417",
			[]string{"B-17 goes from 185.000 to 225.000 L"}, []string{"Approved by mara", "Unexplained 20 L short"},
		},
		"a reversal": {
			"/reverse?why=the+wrong+tank",
			[]string{"The reversal of event " + gapSeq}, []string{"On the book 4,980.000 L", "the wrong tank"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			o, _ := smallCellar(t, "")
			head, path := o.head(), "/event/"+gapSeq+c.path
			preview := o.get(path).says(c.preview...)
			o.post(path, "preview=").says("Book this?")
			o.post(path, "preview=another").says("Book this?", "since it was shown")
			if o.head() != head {
				t.Fatal("something was booked that had not been shown")
			}
			o.confirm(preview).says(c.then...)
			head = o.head()
			o.confirm(preview).says("Approved by mara")
			o.get(path).says("booked already").lacks("Book this?")
			if o.head() != head {
				t.Error("a second click booked more")
			}
		})
	}
}

func TestAnImpossibleCorrectionSaysWhy(t *testing.T) {
	o, _ := smallCellar(t, "")
	head := o.head()
	for form, why := range map[string]string{
		"reason=leak&litres=61":             "no more than that",
		"reason=leak&litres=some":           "not a number of litres",
		"reason=unknown":                    "say what the reason is",
		"reason=x&kind=transfer&other=B-71": "the nearest names are B-17",
		"reason=x&kind=transfer&other=B-17": "B-17 takes 228",
		"reason=x&kind=transfer":            "needs the vessel that the wine went to",
	} {
		for _, sent := range []string{"", "preview=another"} {
			o.expect(http.StatusBadRequest, "/event/"+gapSeq+"/explain?"+form, formOf(sent)).says("Nothing was booked", why)
		}
	}
	o.expect(http.StatusBadRequest, "/event/"+transferSeq+"/explain?reason=x", nil).says("is no adjust")
	o.expect(http.StatusBadRequest, "/review", formOf("reason="+strings.Repeat("x", maxFormBytes))).says("larger than")
	if o.head() != head {
		t.Error("something was booked")
	}
}

func TestLitresAreReadWithEitherMarkOrAskedAbout(t *testing.T) {
	for text, want := range map[string]string{
		"40": "40.000", "40,5": "40.500", "40.5 L": "40.500", "0,750": "0.750", "1,200.5": "1200.500", "1.200,5": "1200.500", "1 200": "1200.000",
		"60.000": "60.000", "1.1250": "1.125",
		"1,200": "could be 1200 or 1.2 litres", "1.200": "could be 1.2 or 1200 litres", "1,125": "could be 1125 or 1.1250 litres", "60,000": "could be",
		"-4": "not a number", "0": "not a number", "4 hL": "400.000", "4,5 gal": "17.034", "4 kg": "not a number", "1,2,3": "not a number", "0.0001": "not a number",
	} {
		volume, err := parseVolume(text, units.Litres, 5000*ledger.Litre)
		if err == nil && volume.Volume().String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %s (%v), want %s", text, volume.Volume(), err, want)
		}
	}
}

func TestTheGapAsThePageShowsItLeavesNoRemainder(t *testing.T) {
	const gap = 60 * ledger.Litre
	for text, want := range map[string]units.Typed{"15.85": 60_000, "15,85 gal": 60_000, "15.84": 59_961, "10": 37_854, "10 L": 10_000, "all of it": units.All} {
		if got, err := parseVolume(text, units.Gallons, gap); got != want || err != nil {
			t.Errorf("%q is %d mL (%v), want %d", text, got, err, want)
		}
	}
}
