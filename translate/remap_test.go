package translate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

var meanings = []string{"transfer", "rack", "top", "bottle", "receive", "loss", "adjust", "observe", "ignore"}

// remap compiles a mapping in which each of the app's codes has any meaning, or none.
func (c *chaos) remap() {
	var kinds string
	for _, code := range []string{"A", "B", "C"} {
		if c.random.IntN(6) > 0 {
			kinds += fmt.Sprintf("%s: %s, ", code, c.pick(meanings...))
		}
	}
	plan, err := compile(fmt.Sprintf(`operations: [{table: ops, kind: 'lookup("works", op).name', kinds: {%s D: sample}, `+
		`from: from, to: to, volume: litres, time: at, where: void == nil}]`, kinds))
	c.check(err)
	c.plan = plan
}

// The ledger in memory refuses an event that breaks the contract, and the translator then fails.
func TestNoChangeOfLookupsOrMappingStopsTheBridge(t *testing.T) {
	reversals := 0
	for seed := range uint64(seeds) {
		c := &chaos{app: newApp(t), random: rand.New(rand.NewPCG(seed, 3))}
		c.remap()
		c.write(usualRows + "; works 1 name=A; works 2 name=B; works 3 name=C")
		c.snapshot(0)
		for step := range 80 {
			now := time.Duration(step) * 3 * time.Second
			work := c.pick("1", "2", "3")
			switch old := c.oldID(); c.random.IntN(6) {
			case 0:
				c.set("works", work, record{"name": c.pick("A", "B", "C", "D", "")})
			case 1:
				c.remap()
				c.restart()
			case 2, 3:
				if c.rows["ops"][old] != nil {
					at := opening.Add(now / 2).Format(time.DateTime)
					c.set("ops", old, []record{{"at": at}, {"at": at, "op": work}, {"op": work}, {"void": at}, nil}[c.random.IntN(5)])
				}
			default:
				from, to, amount := c.tank(), c.tank(), c.amount()
				c.set("ops", c.id(), record{"op": work, "from": from, "to": to, "litres": amount.String()})
				sides := c.random.IntN(4)
				if sides != 0 {
					c.add(from, -amount)
				}
				if sides != 1 {
					c.add(to, amount)
				}
			}
			c.commit(now)
		}
		c.check(c.translator.Flush())
		for _, h := range c.translator.Holdings() {
			if h.Book != h.Stored {
				t.Errorf("seed %d: %+v", seed, h)
			}
		}
		for _, e := range c.book.Events {
			if e.Kind == ledger.KindReversal {
				reversals++
			}
		}
	}
	if reversals < seeds {
		t.Errorf("the edits gave only %d reversals", reversals)
	}
}

func TestVesselsKeepTheirWineWhenTheirTableIsMappedLater(t *testing.T) {
	for _, column := range []string{"id", "code"} {
		a := newApp(t, "vessels: []", "lots: []", "operations: []", "volumes: [{table: tanks, vessel: "+column+", lot: lot, volume: litres}]")
		a.write(usualRows)
		a.snapshot(0)
		opened := len(a.book.Events)
		var err error
		a.plan, err = compile("operations: []")
		a.check(err)
		a.snapshot(time.Hour)
		var names []string
		for _, e := range a.book.Events[opened:] {
			if e.Kind != ledger.KindDescribe {
				t.Errorf("with vessels by %s, the new mapping books %s", column, summary(&e))
				continue
			}
			names = append(names, e.Subject.Name)
		}
		if !slices.Contains(names, "T1") || !slices.Contains(names, "GRE") {
			t.Errorf("with vessels by %s, the new names are %q", column, names)
		}
	}
}
