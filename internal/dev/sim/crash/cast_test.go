package crash

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/dev/sim/vintage"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/translate"
)

// keepRunning starts a bridge, and another whenever that has ended, each after up to some time.
func (w *world) keepRunning(ctx context.Context, name string, options bridge.Options, first, again time.Duration) {
	random := w.random(name)
	for n, wait := 1, first; rest(ctx, random, wait); n, wait = n+1, again {
		p := w.start(ctx, fmt.Sprint(name, " ", n))
		p.ended(bridge.Run(p.ctx, p.config, p.options(options)))
	}
}

// approve has one sample after another proposed and approved, trying each a few times.
func (w *world) approve(ctx context.Context, person string) {
	random := w.random(person)
	for volume := ledger.Litre; rest(ctx, random, 20*time.Second); {
		reserve := w.reserve(ctx)
		if reserve == "" {
			continue
		}
		w.approved(volume, 0)
		sample := proposal.Proposal{
			Finding: translate.Finding{ID: volume.String(), Kind: proposal.Proposed, Message: "lab"}, Author: "jonas",
			Draft: &proposal.Draft{Kind: ledger.KindSample, FromID: reserve, Volume: volume, Reason: "lab", Time: time.Now().UTC(), Again: true},
		}
		for try := 1; try <= 3 && ctx.Err() == nil; try++ {
			p := w.start(ctx, fmt.Sprintf("%s %s/%d", person, volume, try))
			receipt, err := p.approve(person, sample)
			p.ended(err)
			if err == nil && !p.isDead() {
				if receipt.First == 0 {
					w.violated("%s was told %+v", p.name, receipt)
				}
				w.approved(volume, receipt.First)
				break
			}
		}
		volume++
	}
}

func (p *process) approve(person string, sample proposal.Proposal) (proposal.Receipt, error) {
	sender := bridge.Inbox(&site.Site{Config: p.config, Log: faultyLog{p}, Logger: p.options(bridge.Options{}).Log})
	if receipt, err := sender.Propose(p.ctx, sample); err != nil || receipt.Refusal != "" {
		return receipt, err
	}
	receipts, err := sender.Decide(p.ctx, inbox.Decide{Status: proposal.Approved, By: person, Proposals: []proposal.Proposal{sample}})
	if err != nil {
		return proposal.Receipt{}, err
	}
	return receipts[0], nil
}

// approved notes that a sample was asked for or, with a seq, acknowledged.
func (w *world) approved(volume ledger.Volume, seq int64) {
	w.mu.Lock()
	earlier := w.approvals[volume]
	w.approvals[volume] = max(earlier, seq)
	w.mu.Unlock()
	if earlier != 0 && seq != 0 && earlier != seq {
		w.violated("the sample of %s L was acknowledged as event %d, and again as event %d", volume, earlier, seq)
	}
}

// reserve returns that tank's id, once the ledger has it.
func (w *world) reserve(ctx context.Context) (id string) {
	found := errors.New("found")
	_ = w.log.Read(ctx, 0, false, func(stored sink.Stored) error {
		e, _ := ledger.Decode(stored.Data) // The judge reads the events too.
		if at := slices.IndexFunc(e.Postings, func(p ledger.Posting) bool { return p.Vessel == vintage.Reserve }); at >= 0 {
			id = e.Postings[at].VesselID
			return found
		}
		return nil
	})
	return id
}

// rest waits for a seeded part of a limit, and reports whether ctx goes on.
func rest(ctx context.Context, random *rand.Rand, limit time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(random.Int64N(int64(limit) + 1))):
	}
	return ctx.Err() == nil
}
