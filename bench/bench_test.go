package main

import (
	"context"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
)

func TestCheckAcceptsOnlyACompleteLedger(t *testing.T) {
	w := workload{vessels: 10, jobs: 3}
	transfer := func(n int, extra ledger.Volume) ledger.Event {
		from, to, volume := w.job(n)
		return ledger.Event{
			Kind:     ledger.KindTransfer,
			Postings: []ledger.Posting{{Vessel: from, Volume: -volume - extra}, {Vessel: to, Volume: volume + extra}},
			Evidence: ledger.Evidence{Rows: []ledger.Row{{Role: ledger.RoleOperation, Key: strconv.Itoa(n)}}},
		}
	}
	for name, c := range map[string]struct {
		rest []ledger.Event
		want string
	}{
		"complete":     {[]ledger.Event{transfer(2, 0)}, ""},
		"lost":         {nil, "job 2 is not in the ledger"},
		"doubled":      {[]ledger.Event{transfer(2, 0), transfer(2, 0)}, "books job 2 again"},
		"wrong litres": {[]ledger.Event{transfer(2, 1)}, "none of the jobs"},
		"an adjust":    {[]ledger.Event{transfer(2, 0), {Kind: ledger.KindAdjust}}, "none of the jobs"},
	} {
		err := w.check(t.Context(), func(_ context.Context, each func(*ledger.Event) error) error {
			for _, e := range append([]ledger.Event{{Kind: ledger.KindOpeningBalance}, transfer(1, 0), transfer(3, 0)}, c.rest...) {
				if err := each(&e); err != nil {
					return err
				}
			}
			return nil
		})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestDebeziumsOutputMustBeCompleteToo(t *testing.T) {
	w := workload{vessels: 10, jobs: 2}
	const first, second = `{"op":"c","after":{"id":1,"litres":"2.000"}}`, `{"op":"c","after":{"id":2,"litres":"3.000"}}`
	const update = `{"op":"u"}`
	for name, c := range map[string]struct {
		rest []string
		want string
	}{
		"complete":     {[]string{second, update}, ""},
		"lost job":     {[]string{update}, "job 2 is not"},
		"lost update":  {[]string{second}, "3 updates"},
		"doubled":      {[]string{second, second, update}, "job 2 again"},
		"wrong litres": {[]string{strings.Replace(second, "3.", "4.", 1), update}, "none of the jobs"},
	} {
		err := w.checkChanges(func(each func([]byte) error) error {
			for _, value := range append([]string{`{"op":"r"}`, first, update, update, update}, c.rest...) {
				if err := each([]byte(value)); err != nil {
					return err
				}
			}
			return nil
		})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestAFigureThatWasNotMeasuredMeetsNoTarget(t *testing.T) {
	for _, c := range []struct {
		target
		missed int
	}{
		{atMost("at the limit", ratio(3*time.Second, 2*time.Second), 1.5), 0},
		{atMost("over", 1.51, 1.5), 1},
		{atMost("ours is missing", ratio(0, time.Second), 1.5), 1},
		{atLeast("at the limit", 3, 3), 0},
		{atLeast("under", 2.99, 3), 1},
		{atLeast("ours is missing", ratio(time.Second, 0), 3), 1},
	} {
		if got := printTargets(io.Discard, []target{c.target}); got != c.missed {
			t.Errorf("%s, %s: %d missed, want %d", c.what, c.limit, got, c.missed)
		}
	}
}

func TestPercentiles(t *testing.T) {
	var falling []int
	for n := 200; n > 0; n-- {
		falling = append(falling, n)
	}
	got := [...]int{percentile(falling, 50), percentile(falling, 99), percentile([]int{9, 1, 5}, 50), percentile([]int{7}, 99)}
	if want := [...]int{100, 198, 5, 7}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
