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

func TestReportCountsMissedLimits(t *testing.T) {
	baseline := result{entrant{baseline: true}, cost{wall: 10 * time.Second}}
	for c, want := range map[cost]int{
		{wall: 20 * time.Second, peakBytes: 150 * megabyte}: 0,
		{wall: 21 * time.Second, peakBytes: 150 * megabyte}: 1,
		{wall: 21 * time.Second, peakBytes: 151 * megabyte}: 2,
		{wall: 20 * time.Second}:                            1, // never measured
	} {
		o := outcome{results: []result{baseline, {entrant{maxRatio: 2, maxBytes: 150 * megabyte}, c}}}
		if got := o.print(io.Discard); got != want {
			t.Errorf("%+v misses %d limits, want %d", c, got, want)
		}
	}
}
