package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/ledger"
)

// booked saves, runs the bridge once, and returns the kinds of the new events that move wine.
func (s *site) booked(save func()) string {
	s.t.Helper()
	before := len(s.events())
	save()
	s.catchUp()
	var kinds []string
	for _, e := range s.events()[before:] {
		if e.Kind != ledger.KindObserve && e.Kind != ledger.KindDescribe {
			kinds = append(kinds, string(e.Kind))
		}
	}
	return strings.Join(kinds, " ")
}

func TestSlipsInACSVFileMoveNoWine(t *testing.T) {
	t.Parallel()
	s := &site{t: t, folder: t.TempDir(), config: map[string]any{}}
	s.configure("site: hillside\nsource: {url: 'file:s.csv', settle: 1ms}\npairing: {window: 1h}\n" +
		"volumes: [{table: s, vessel: Tank, lot: Lot, volume: Litres}]")
	save := func(rows string) { s.save("s.csv", "Tank,Lot,Litres\n"+strings.ReplaceAll(rows+" ", " ", "\n")) }
	step := func(rows, want string) {
		t.Helper()
		if got := s.booked(func() { save(rows) }); got != want {
			t.Errorf("%s books %q, want %q", rows, got, want)
		}
	}
	save("T1,MER,4900 T2,CAB,2000 T2,PV,1000 T3,CH,1000 ,,9000")
	s.catchUp()
	if got := s.balance(); len(got) != 3 {
		t.Errorf("the cellar opens with %v", got)
	}
	step("T1,MER,4900 t2,cab,2000 T2,PV,1000 T3,CH,1000", "")
	step("T1,MER,4900 T2,CAB25,3ooo T3,CH,1000", "")
	s.wantQueue("unbookable_value")
	s.cellar("verify", "--source")
	if got := s.booked(func() { s.cellar("resync") }); got != "" {
		t.Errorf("resync books %s", got)
	}
	step("T1,MER,4900 T2,CAB26,3ooo T3,CH,1000", "")
	step("T1,MER,4900 T2,CAB26,3000 T3,CH,1000", "relabel")
	s.wantQueue()
	s.cellar("verify", "--source")

	save("T3,MER,4900 T1,CAB26,3000 T2,CH,1000")
	s.start("run", "--once").exits(1).says("one column was sorted", "cellar resync")
	save("T1,MER,4800 T2,CAB26,3000 T3,CH,1000")
	if status := s.cellar("status"); !strings.Contains(status, "of changed rows") || strings.Contains(status, "retained log") {
		t.Errorf("the status is\n%s", status)
	}
}

func TestSlipsInASheetOfWorkInventNothing(t *testing.T) {
	t.Parallel()
	w := newWorkbook(t)
	w.configure(`rules: [{name: ullage, when: 'from.class == "Barrel" && to == nil', kind: loss}]`)
	w.catchUp()
	step := func(want string, tanks ...tankRow) {
		t.Helper()
		if got := w.booked(func() { w.enter(chapter{tanks: tanks}) }); got != want {
			t.Errorf("%v with %v books %q, want %q", tanks, w.work[len(w.work)-1], got, want)
		}
	}
	tanks := func(t1, t3 int) []tankRow { return []tankRow{{"T1", "GRE-25", t1, ""}, {"T3", "GRE-25", t3, ""}} }
	w.work = append(w.work, []any{nil, "Pumping", "t1 ", "T3", 500})
	step("transfer", tanks(4500, 500)...)
	w.wantQueue()
	step("loss", tankRow{"B-17", "GRE-25", 182, ""})
	w.tanks[0].code = strings.ToLower(w.tanks[0].code)
	step("")

	w.work = append(w.work, []any{nil, "Pumping", "T1", "T33", 1000})
	step("transfer", tanks(3500, 1500)...)
	w.wantQueue("unbookable_value")
	if got := fmt.Sprint(w.review()); !strings.Contains(got, `no vessel "T33" (did you mean "T3"?)`) {
		t.Errorf("the queue is %s", got)
	}
	vessels := map[string]bool{}
	for _, e := range w.events() {
		if e.Subject != nil && e.Subject.Type == ledger.SubjectVessel {
			vessels[e.Subject.ID] = true
		}
	}
	if len(vessels) != len(w.tanks) {
		t.Errorf("the vessels are %v", vessels)
	}

	// The corrected row is the transfer that was inferred, whatever later dips find.
	w.work[len(w.work)-1][3] = "T3"
	step("")
	w.wantQueue("moved_nothing")
	id := w.review()[0].ID
	step("adjust adjust", tanks(2900, 1700)...)
	before := w.balance()
	w.start("approve", id).exits(0).says("in place of event")
	if after := w.balance(); !maps.Equal(before, after) {
		t.Errorf("the approval changed the book from {%s} to {%s}", before, after)
	}
}

func TestAJobAndItsVolumesMayBeSavedApart(t *testing.T) {
	t.Parallel()
	w := newWorkbook(t)
	w.configure("pairing: {window: 5m}")
	w.catchUp()
	bridge := w.bridge()
	w.work = append(w.work, []any{nil, "bottle", "T2", nil, 750})
	w.enter(chapter{})
	bridge.until("the job is read", func() bool { return strings.Contains(w.cellar("status"), "stock.xlsx 1-") })
	w.enter(chapter{tanks: []tankRow{{"T2", "SYR-25", 2250, ""}}})
	bridge.until("the job is booked", func() bool { return len(ofKind(w.events(), ledger.KindBottle)) == 1 })
	bridge.stop()
	w.wantQueue()
}
