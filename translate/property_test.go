package translate_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/ledger"
)

// chaos does anything at all to a small cellar: real work and nonsense, logged
// rightly, wrongly or not at all, in any grouping of statements.
type chaos struct {
	*app
	random   *rand.Rand
	contents bool // the volumes are in the contents table, and not in tanks
	warm     bool
	next     int
}

func (c *chaos) pick(choices ...string) string { return choices[c.random.IntN(len(choices))] }
func (c *chaos) tank() string                  { return strconv.Itoa(1 + c.random.IntN(5)) }
func (c *chaos) id() string                    { c.next++; return strconv.Itoa(c.next) }
func (c *chaos) oldID() string                 { return strconv.Itoa(max(1, c.next-c.random.IntN(6))) }

func (c *chaos) amount() ledger.Volume {
	return []ledger.Volume{2, 100, 100, 101, 250, 1000}[c.random.IntN(6)] * ledger.Litre
}

// add changes a vessel's volume in the way that the app's shape does.
func (c *chaos) add(tank string, amount ledger.Volume) {
	table, id := "tanks", tank
	if c.contents {
		table, id = "contents", tank+c.pick("1", "1", "2")
	}
	was, _ := ledger.ParseLitres(c.rows[table][id]["litres"])
	values := record{"litres": (was + amount).String()}
	if c.contents {
		values["tank"], values["open"], values["lot"] = tank, "1", id[1:]
	} else if c.warm && c.random.IntN(3) == 0 {
		values["temp"] = c.pick("", "5", "12", "24")
	}
	c.set(table, id, values)
}

// statements returns the statements of one job.
func (c *chaos) statements() []func() {
	from, to, amount := c.tank(), c.tank(), c.amount()
	fall, rise := func() { c.add(from, -amount) }, func() { c.add(to, amount) }
	log := func(values record) func() { return func() { c.set("ops", c.id(), values) } }
	op := record{
		"op": c.pick("transfer", "transfer", "top", "rack", "fine", "bottle", "receive", "loss", "DIP", "?"), "from": from, "to": to,
		"litres": c.pick(amount.String(), amount.String(), amount.String(), "", c.amount().String()), "loss": c.pick("", "", "", "2"),
	}
	switch c.random.IntN(12) {
	case 0, 1, 2:
		return []func(){fall, rise, log(op)}
	case 3:
		return []func(){fall, rise}
	case 4:
		op[c.pick("from", "to")] = ""
		return []func(){fall, log(op), log(record{"op": op["op"], "to": to, "litres": op["litres"]}), rise}[:2+c.random.IntN(3)]
	case 5:
		return []func(){fall, log(op)}[c.random.IntN(2):]
	case 6, 7:
		return c.amendment()
	case 8:
		return []func(){func() {
			c.set("tanks", from, record{"lot": c.pick("1", "2", ""), "note": c.pick("", "leak"), "by": c.pick("a", "b")})
		}}
	case 9:
		if c.contents {
			return []func(){func() { c.set("contents", from+"1", record{c.pick("open", "tank", "lot"): c.pick("", "1", "2")}) }, rise}
		}
		return []func(){func() { c.set("tanks", from, record{"litres": c.pick("0", "", "250")}) }}
	case 10:
		return []func(){func() { c.set(c.pick("tanks", "contents"), from+c.pick("", "1"), nil) }}
	}
	return []func(){rise}
}

// amendment voids, deletes or edits a recent operation, and mostly puts the volumes back.
func (c *chaos) amendment() []func() {
	id := c.oldID()
	op := c.rows["ops"][id]
	if op == nil {
		return nil
	}
	edits := []record{nil, {"void": "2026-03-01"}, {"void": ""}, {"litres": "50"}, {"op": "sample"}, {"at": "2026-03-01 08:00:07"}, {"to": c.tank()}}
	edit := edits[c.random.IntN(len(edits))]
	statements := []func(){func() { c.set("ops", id, edit) }}
	amount, _ := ledger.ParseLitres(op["litres"])
	if edit["litres"] != "" {
		amount -= 50 * ledger.Litre
	}
	if op["from"] != "" && op["op"] != "receive" {
		statements = append(statements, func() { c.add(op["from"], amount) })
	}
	if op["to"] != "" && op["op"] != "bottle" && op["op"] != "loss" {
		statements = append(statements, func() { c.add(op["to"], -amount) })
	}
	return statements
}

// runChaos plays a seed. What happens between commits must make no difference.
func runChaos(t *testing.T, seed uint64, between func(a *app, now, next time.Duration), keys ...string) *chaos {
	c := &chaos{random: rand.New(rand.NewPCG(seed, 1)), contents: seed%3 == 1, warm: seed%3 == 2}
	keys = append(keys, `rules: [{name: r, when: 'litres == 2 && from != nil', kind: top}]`)
	if c.contents {
		keys = append(keys, "volumes: [{table: contents, vessel: tank, lot: lot, volume: litres, where: open == 1}]")
	} else if c.warm {
		keys = append(keys, "dip_tolerance: 0.3%")
	}
	c.app = newApp(t, keys...)
	if polled(seed) {
		c.origin = capture.FromPoll
	}
	c.write(usualRows)
	c.snapshot(0)
	var now time.Duration
	var pending []func()
	for range 120 {
		job := c.statements()
		c.random.Shuffle(len(job), func(i, j int) { job[i], job[j] = job[j], job[i] })
		pending = append(pending, job...)
		if c.random.IntN(4) == 0 { // someone else is at work too
			c.random.Shuffle(len(pending), func(i, j int) { pending[i], pending[j] = pending[j], pending[i] })
			continue
		}
		alone := c.random.IntN(2) == 0
		for i, statement := range pending {
			statement()
			if alone || i == len(pending)-1 {
				next := now + []time.Duration{0, 0, 100, 900, 2500, 9000}[c.random.IntN(6)]*time.Millisecond
				c.commit(now)
				between(c.app, now, next)
				now = next
			}
		}
		pending = nil
	}
	c.check(c.translator.Flush())
	return c
}

const seeds = 150

func polled(seed uint64) bool { return seed%4 == 3 }

func TestAnyChangesLeaveTheBookEqualToTheSource(t *testing.T) {
	kinds := map[ledger.Kind]int{}
	for seed := range uint64(seeds) {
		c := runChaos(t, seed, func(*app, time.Duration, time.Duration) {})
		posted, ids := map[string]ledger.Volume{}, map[string]bool{}
		for _, e := range c.book.Events {
			kinds[e.Kind]++
			ids[e.ID] = true
			for _, p := range e.Postings {
				if p.Account == ledger.AccountVessel {
					posted[p.VesselID+" "+p.LotID] += p.Volume
				}
			}
		}
		stored := ledger.Volume(0)
		for _, h := range c.translator.Holdings() {
			at := h.VesselID + " " + h.LotID
			if posted[at] != h.Book || h.Accounted != h.Stored || !c.warm && h.Book != h.Stored {
				t.Errorf("seed %d: %s has %s posted, for %+v", seed, at, posted[at], h)
			}
			posted[at], stored = 0, stored+h.Stored
		}
		for at, volume := range posted {
			if volume != 0 {
				t.Errorf("seed %d: %s has %s posted, and no holding", seed, at, volume)
			}
		}
		for _, row := range c.rows[map[bool]string{true: "contents", false: "tanks"}[c.contents]] {
			if volume, _ := ledger.ParseLitres(row["litres"]); !c.contents || row["open"] == "1" {
				stored -= volume
			}
		}
		c.restart()
		if stored != 0 || len(ids) != len(c.book.Events) {
			t.Errorf("seed %d: %s L more than the app stores; %d ids for %d events", seed, stored, len(ids), len(c.book.Events))
		}
		for key := range c.state {
			if strings.HasPrefix(key, "translate/leg") || strings.HasPrefix(key, "translate/movement") {
				t.Errorf("seed %d: %s outlives the window", seed, key)
			}
		}
	}
	for _, kind := range []ledger.Kind{"transfer", "blend", "top", "rack", "bottle", "relabel", "restate", "adjust", "reversal"} {
		if kinds[kind] < 20 {
			t.Errorf("the seeds gave only %d events of the kind %s", kinds[kind], kind)
		}
	}
}

func TestRestartsAndTicksChangeNothing(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 2))
		backlog := runChaos(t, seed, func(*app, time.Duration, time.Duration) {})
		live := runChaos(t, seed, func(a *app, now, next time.Duration) {
			if random.IntN(2) == 0 && !polled(seed) { // A poll that finds nothing is evidence.
				a.commit(now + time.Duration(random.Float64()*float64(next-now)))
			}
			if random.IntN(4) == 0 {
				a.restart()
			}
		})
		for i := range min(len(backlog.book.Events), len(live.book.Events)) {
			// Equal hashes say that all before was equal too.
			if want, got := &backlog.book.Events[i], &live.book.Events[i]; want.ID != got.ID || fmt.Sprint(want.Postings) != fmt.Sprint(got.Postings) ||
				want.PrevHash != got.PrevHash {
				t.Fatalf("seed %d, event %d:\n%s", seed, i+1, cmp.Diff(backlog.book.Events[i-1:i+1], live.book.Events[i-1:i+1]))
			}
		}
		if len(backlog.book.Events) != len(live.book.Events) || !cmp.Equal(backlog.book.Findings, live.book.Findings) {
			t.Fatalf("seed %d: %d events, and live %d\n%s", seed, len(backlog.book.Events), len(live.book.Events), cmp.Diff(backlog.book.Findings, live.book.Findings))
		}
	}
}

func TestARebuiltStateMovesNoWine(t *testing.T) {
	for seed := range uint64(seeds) {
		c := runChaos(t, seed, func(*app, time.Duration, time.Duration) {})
		c.snapshot(time.Hour) // Rows may point to a key that another vessel has taken since.
		before := len(c.book.Events)
		c.rebuild(2 * time.Hour)
		for _, e := range c.book.Events[before:] {
			if e.Kind != ledger.KindObserve && (e.Kind != ledger.KindRelabel || !c.warm) {
				t.Errorf("seed %d: %s", seed, summary(&e))
			}
		}
	}
}

func TestRebuildsAtAnyMomentLeaveTheBookEqualToTheSource(t *testing.T) {
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 5))
		c := runChaos(t, seed, func(a *app, now, _ time.Duration) {
			if random.IntN(20) == 0 {
				a.rebuild(now)
			}
		})
		ids := map[string]bool{}
		for _, e := range c.book.Events {
			ids[e.ID] = true
		}
		if len(ids) != len(c.book.Events) {
			t.Errorf("seed %d: %d ids for %d events", seed, len(ids), len(c.book.Events))
		}
		if !c.warm {
			c.wantBooksAsStored()
		}
	}
}
