package vintage

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// Read returns a log's events, if they are one chain that ends in the log's head
// and has no id twice.
func Read(ctx context.Context, log sink.Log) (events []ledger.Event, err error) {
	var head ledger.Head
	seqs := map[string]int64{}
	err = log.Read(ctx, 0, false, func(stored sink.Stored) error {
		e, err := head.Follow(stored.Data)
		if err == nil && seqs[e.ID] != 0 {
			err = fmt.Errorf("events %d and %d have one id", seqs[e.ID], e.Seq)
		}
		events, seqs[e.ID] = append(events, e), e.Seq
		return err
	})
	if err != nil {
		return nil, err
	}
	status, err := log.Status(ctx)
	if err == nil && status.Head.Hash != head.Hash {
		err = fmt.Errorf("the events end at %d, and the state names another, %d", head.Seq, status.Head.Seq)
	}
	return events, err
}

// Same fails unless two ledgers made the same events of the app's work, in the same
// order and with the same evidence. If they are of different sites, their ids and the
// moments of their snapshots may differ.
func Same(disturbed, calm []ledger.Event) error {
	twins := len(disturbed) > 0 && len(calm) > 0 && disturbed[0].Site != calm[0].Site
	got, want := ofTheApp(disturbed, twins), ofTheApp(calm, twins)
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			return fmt.Errorf("the app's event %d differs (-undisturbed +disturbed):\n%s", i+1, cmp.Diff(want[i], got[i]))
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("the app's work gave %d events, and %d undisturbed", len(got), len(want))
	}
	return nil
}

// ofTheApp leaves out the events by hand, and numbers the others as if there had been none.
func ofTheApp(all []ledger.Event, twins bool) (events []ledger.Event) {
	seqs := map[int64]int64{}
	for _, e := range all {
		if e.Evidence.Origin == ledger.OriginPerson {
			continue
		}
		seqs[e.Seq] = int64(len(events) + 1)
		e.Seq, e.PrevHash, e.RecordedTime = seqs[e.Seq], ledger.Hash{}, time.Time{}
		if e.Reverses != nil {
			e.Reverses = new(seqs[*e.Reverses])
		}
		if twins {
			e.Site, e.ID, e.Group = "", "", ""
		}
		if twins && e.Evidence.Origin == ledger.OriginSnapshot {
			e.Evidence.Position, e.Evidence.CommitTime = "", time.Time{}
		}
		events = append(events, e)
	}
	return events
}

// Approvals holds each sample that someone tried to approve, by its volume: with the
// seq that the approval was acknowledged with, or 0 if it never was.
type Approvals map[ledger.Volume]int64

// Booked fails unless each acknowledged approval is in the ledger at its seq, no
// approval is there twice, and there is nothing else by hand.
func (a Approvals) Booked(events []ledger.Event) error {
	booked := Approvals{}
	for _, e := range events {
		if e.Evidence.Origin != ledger.OriginPerson {
			continue
		}
		volume := e.Postings[0].Volume.Abs()
		if _, asked := a[volume]; !asked {
			return fmt.Errorf("event %d is by hand, and nobody approved it", e.Seq)
		} else if booked[volume] != 0 {
			return fmt.Errorf("the sample of %s L is booked twice, as events %d and %d", volume, booked[volume], e.Seq)
		}
		booked[volume] = e.Seq
	}
	for volume, seq := range a {
		if seq != 0 && booked[volume] != seq {
			return fmt.Errorf("the sample of %s L was acknowledged as event %d, which is not that sample", volume, seq)
		}
	}
	return nil
}

// Acknowledged counts those that were.
func (a Approvals) Acknowledged() (n int) {
	for _, seq := range a {
		if seq != 0 {
			n++
		}
	}
	return n
}
