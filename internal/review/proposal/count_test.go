package proposal_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/memledger"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/mapping"
)

const tanks = 4

// winery is an app of a few tanks, with its translator and its ledger.
type winery struct {
	*testing.T
	random     *rand.Rand
	plan       *mapping.Plan
	translator *translate.Translator
	book       *memledger.Ledger
	writer     sink.Writer
	head       ledger.Head
	store      *projection.Store

	now     time.Time
	sourced bool
	litres  [tanks]ledger.Volume
	lots    [tanks]string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *winery) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func newWinery(t *testing.T, seed uint64) *winery {
	cfg := must(config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: hill\nvolumes: [{table: tanks, vessel: name, lot: lot, volume: litres}]")))
	w := &winery{T: t, random: rand.New(rand.NewPCG(seed, 7)), book: memledger.New(), now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
	w.plan = must(mapping.Compile(cfg.Mapping, []capture.Table{{
		Name: "tanks", Key: []string{"name"},
		Columns: []capture.Column{{Name: "name", Type: capture.Text}, {Name: "lot", Type: capture.Text}, {Name: "litres", Type: capture.Number}},
	}}))
	w.translator = must(translate.New(mapping.Unmapped(cfg.Mapping), w.book, nil))
	log := must(site.OpenLog(cfg))
	w.writer = must(log.Acquire(t.Context(), sink.Claim{Writer: "test"}))
	w.store = must(projection.Open("", log))
	t.Cleanup(func() { w.store.Close(); log.Close() })
	for i := range tanks - 1 {
		w.litres[i], w.lots[i] = w.volume(), string(rune('A'+i))
	}
	return w
}

func (w *winery) volume() ledger.Volume {
	return ledger.Volume(1000+w.random.IntN(4000)) * ledger.Litre
}

// commit has the app save some tanks, an hour after the last thing that happened.
func (w *winery) commit(op capture.Op, saved ...int) {
	w.now = w.now.Add(time.Hour)
	batch := capture.Batch{Time: w.now, Checkpoint: capture.Checkpoint{Position: w.now.String()}}
	for _, i := range saved {
		values := map[string]capture.Value{
			"name": {Type: capture.Text, Text: "T" + strconv.Itoa(i)}, "lot": {Type: capture.Text, Text: w.lots[i]}, "litres": capture.NumberValue(w.litres[i].String()),
		}
		change := capture.Change{Op: op}
		for _, column := range w.plan.Selections()[0].Columns {
			change.New = append(change.New, values[column])
		}
		batch.Changes = append(batch.Changes, change)
	}
	w.check(w.translator.Apply(batch))
	w.check(w.translator.Flush())
}

// project writes the new events to the log, and holds the translator's book against it.
func (w *winery) project() {
	var batch sink.Batch
	for _, e := range w.book.Events[w.head.Seq:] {
		batch.Records = append(batch.Records, must(w.head.Append(&e, w.now, w.book)))
	}
	w.check(w.writer.Append(w.Context(), batch))
	w.check(w.writer.Commit(w.Context()))
	w.check(w.store.CatchUp(w.Context()))
	held := must(w.store.Holdings(projection.Scope{}))
	for _, h := range w.translator.Holdings() {
		held = slices.DeleteFunc(held, func(o projection.Holding) bool {
			return o.VesselID == h.VesselID && o.LotID == h.LotID && o.Volume == h.Book
		})
	}
	if len(held) > 0 {
		w.Fatalf("the translator has %+v, and the ledger also %+v", w.translator.Holdings(), held)
	}
}

func (w *winery) bookAt(vesselID string, at time.Time) (total ledger.Volume) {
	for _, h := range must(w.store.Holdings(projection.Scope{VesselID: vesselID, AsOf: &at})) {
		total += h.Volume
	}
	return total
}

// work is a dip, a transfer or an emptying.
func (w *winery) work() {
	from, to := w.random.IntN(tanks), w.random.IntN(tanks)
	moved := w.litres[from] / ledger.Volume(1+w.random.IntN(4))
	if moved == 0 {
		return
	}
	if from == to {
		w.litres[from] -= w.litres[from] / 50
		w.commit(capture.Update, from)
		return
	}
	if w.litres[to] == 0 {
		w.lots[to] = w.lots[from]
	}
	w.litres[from], w.litres[to] = w.litres[from]-moved, w.litres[to]+moved
	w.commit(capture.Update, from, to)
}

// count loads a random file, and checks what must hold of any.
func (w *winery) count(purpose proposal.Purpose) {
	w.now = w.now.Add(time.Hour)
	at := w.now.Add(-time.Duration(w.random.IntN(8))*time.Hour - time.Minute)
	count := &proposal.Count{Purpose: purpose, At: at, By: "mara", File: "stock.csv", Replace: true, Lots: []ledger.Subject{{Name: "A"}, {Name: "X"}}}
	for _, i := range w.random.Perm(tanks)[:1+w.random.IntN(tanks)] {
		parts := []proposal.Part{{Line: i + 2, Measured: w.litres[i] - w.litres[i]/100}}
		if w.random.IntN(3) == 0 {
			parts = []proposal.Part{{Line: i + 2, Lot: "A", Measured: w.volume()}, {Line: i + 2, Lot: "X", Measured: w.volume()}}
		}
		count.Vessels = append(count.Vessels, proposal.Counted{Name: "t" + strconv.Itoa(i), Parts: parts})
	}
	w.project()
	var byVessel [][]ledger.Event
	must(count.Plan(w.store, w.translator, w.sourced, w.now, func(events []ledger.Event) error {
		byVessel = append(byVessel, events)
		return nil
	}))
	tally := must(count.Plan(w.store, w.translator, w.sourced, w.now, nil))
	if len(tally.Problems) > 0 { // Before an opening balance, or of a vessel that there is not yet.
		return
	}
	dips := slices.DeleteFunc(slices.Clone(w.book.Events), func(e ledger.Event) bool {
		of, _ := proposal.CountOf(&e)
		return e.Reading == nil || !e.EventTime.After(at) || of == proposal.Opening || facts.Of(&e, facts.Typed) != ""
	})
	atDips := func() (books []ledger.Volume) {
		for _, dip := range dips {
			books = append(books, w.bookAt(dip.Reading.VesselID, dip.EventTime))
		}
		return books
	}
	before := atDips()
	for _, events := range byVessel {
		for i := range events {
			e := &events[i]
			e.Site, e.ID, e.Evidence.Request = "hill", strconv.Itoa(len(w.book.Events)), "count"
			w.check(w.book.Append(e))
		}
		w.translator.TakeIn(events)
	}
	w.project()
	if after := atDips(); !slices.Equal(before, after) {
		w.Fatalf("the book at later dips went from %v to %v", before, after)
	}
	for _, line := range tally.Lines {
		then, now := w.bookAt(line.VesselID, at), w.bookAt(line.VesselID, w.now)
		if line.Verdict != proposal.Dropped && (then-line.Measured).Abs() > 2 || now != line.After {
			w.Fatalf("the %s of %s left %s then and %s now: %+v", purpose, at, then, now, line)
		}
	}
	if again := must(count.Plan(w.store, w.translator, w.sourced, w.now, nil)); again.Events > 0 {
		w.Fatalf("the same file books again: %+v", again.Lines)
	}
	if w.random.IntN(2) == 0 {
		w.typeIn(tally.Lines)
	}
}

func (w *winery) typeIn(lines []proposal.CountLine) {
	var typed []int
	for _, line := range lines {
		if line.ToType != nil && *line.ToType >= 0 {
			i := must(strconv.Atoi(line.Vessel[1:]))
			w.litres[i], typed = *line.ToType, append(typed, i)
		}
	}
	seen := len(w.book.Events)
	w.commit(capture.Update, typed...)
	for _, e := range w.book.Events[seen:] {
		if e.Kind != ledger.KindObserve && e.Kind != ledger.KindRelabel && e.Kind != ledger.KindDescribe {
			w.Fatalf("typing %+v booked %+v", lines, e)
		}
	}
}

func TestACountHoldsAtItsMomentAndLeavesLaterDipsTrue(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWinery(t, seed)
			for range seed % 3 {
				w.count(proposal.Opening)
			}
			w.translator.BeginSnapshot(w.plan)
			w.commit(capture.Insert, 0, 1, 2, 3)
			w.sourced = true
			for range 6 {
				for range w.random.IntN(5) {
					w.work()
				}
				w.count([]proposal.Purpose{proposal.Opening, proposal.StockTake}[w.random.IntN(2)])
			}
		})
	}
}
