package score

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// People type each vessel minutes apart, so most of the work comes to review.
func TestApprovingEverythingCountsNoLitreTwice(t *testing.T) {
	for n, shape := range app.Shapes {
		for _, logging := range []float64{0, 0.7} {
			trial := Trial{Cellar: cellar.Options{Seed: uint64(21 + n), Tanks: 16, Barrels: 40}, Days: 200, Shape: shape, Manner: app.Typed, Logging: logging}
			t.Run(trial.String(), func(t *testing.T) {
				t.Parallel()
				mapped, err := trial.mapping()
				must(t, err)
				mapped.Rules = nil // They would book receipts of their own.
				y := trial.simulate()
				out := replay(t, y, literally(mapped), nil)
				after, approved := approveEverything(t, out)
				if approved < 10 {
					t.Errorf("only %d proposals were approved", approved)
				}

				// The volumes of every job have reached the app, so any change of a book is wine twice.
				was, now := totals(out.events), totals(after)
				for name, volume := range now {
					if name.vessel != "" && volume != was[name] {
						t.Errorf("%s went from %s to %s L", name.vessel, was[name], volume)
					}
				}
				cameIn, wentOut := y.crossings()
				received := -now[account{Account: ledger.AccountSupply}]
				gone := now[account{Account: ledger.AccountFinishedGoods}] + now[account{Account: ledger.AccountDispatch}]
				if received > cameIn+cameIn/100 || gone > wentOut+wentOut/100 {
					t.Errorf("%s L were received and %s bottled or shipped, but the ledger has %s and %s", cameIn, wentOut, received, gone)
				}
			})
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// approveEverything approves each queue as it was listed, until nothing more is offered.
func approveEverything(t *testing.T, out outcome) (events []ledger.Event, approved int) {
	s, err := newShelf()
	must(t, err)
	defer s.store.Close()
	must(t, s.add(out.events))
	last := out.events[len(out.events)-1]
	now, findings := last.RecordedTime.Add(time.Hour), slices.Clone(out.findings)
	for before := -1; approved > before; {
		before = approved
		offers, err := s.offers(findings, nil)
		must(t, err)
		for _, p := range offers {
			plan, err := p.Plan(proposal.NewBook(s.store), now, units.Litres)
			if errors.Is(err, proposal.ErrImpossible) {
				continue
			}
			must(t, err)
			for i := range plan.Lines[0] {
				e := &plan.Lines[0][i]
				e.Site, e.ID = last.Site, ledger.NewID(last.Site, 0, fmt.Sprint(p.ID, approved), int64(i))
				e.RecordedTime, e.Evidence.Proposer, e.Evidence.Approver = now, p.Author, "mara"
			}
			must(t, s.add(plan.Lines[0]))
			findings = slices.DeleteFunc(findings, func(f translate.Finding) bool { return f.ID == p.ID })
			approved++
		}
	}
	return s.past.Events, approved
}

type account struct {
	ledger.Account
	vessel string
}

func totals(events []ledger.Event) map[account]ledger.Volume {
	sums := map[account]ledger.Volume{}
	for _, e := range events {
		for _, p := range e.Postings {
			sums[account{p.Account, p.VesselID}] += p.Volume
		}
	}
	return sums
}

// crossings returns how much wine really came into the cellar, and how much was bottled or shipped.
func (y *year) crossings() (cameIn, wentOut ledger.Volume) {
	final := map[int]*cellar.Entry{}
	for _, work := range y.works {
		final[work.Entry.Job] = work.Entry
	}
	for _, entry := range final {
		for _, line := range entry.Lines {
			switch {
			case entry.Act == cellar.Void:
			case entry.Kind == ledger.KindReceive:
				cameIn += line.Volume
			case entry.Kind == ledger.KindBottle, entry.Kind == ledger.KindDispatch:
				wentOut += line.Volume + line.Loss
			}
		}
	}
	return cameIn, wentOut
}
