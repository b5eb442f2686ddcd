package proposal

import (
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/match"
)

// openJob is the wine that a job of the app's has in work. That is less than nothing
// if it has delivered before it drew.
type openJob struct {
	ledger.Subject
	lots  []ledger.Posting
	total ledger.Volume
}

func (d *drafter) readOpenJobs() error {
	if d.openJobs != nil {
		return nil
	}
	d.openJobs = []*openJob{}
	vessels, err := d.store.VesselsUnder(translate.InWork)
	for _, v := range vessels {
		if v.Removed {
			continue
		}
		events, err := d.store.Posted(v.ID, time.Time{}, d.store.Head().Seq)
		if err != nil {
			return err
		}
		var postings []ledger.Posting
		for _, e := range events {
			postings = append(postings, e.Postings...)
		}
		_, lots := byVessel(postings)
		d.openJobs = append(d.openJobs, &openJob{Subject: v, lots: lots[v.ID], total: sum(lots[v.ID])})
	}
	return err
}

// accountsFor reports whether a gap may be the job's other end: it is of the job's lot, or all of its wine.
func (job *openJob) accountsFor(g *gap) bool {
	if job.total == 0 || job.total > 0 != (g.moved > 0) {
		return false
	}
	share := float64(g.moved) / float64(job.total)
	whole := share >= 1-match.LeesShare && (g.NewLot || g.Lot == "")
	sameLot := slices.ContainsFunc(job.lots, func(p ledger.Posting) bool { return p.LotID == g.Lot })
	return share <= 1/(1-match.LeesShare) && (whole || sameLot)
}

// inWorkOrCrossing proposes a fill or drain as the other end of a job, and else as wine from or for outside.
func (d *drafter) inWorkOrCrossing(g *gap) error {
	if err := d.readOpenJobs(); err != nil {
		return err
	}
	at := slices.IndexFunc(d.openJobs, func(job *openJob) bool { return job.accountsFor(g) })
	if at < 0 {
		d.crossing(g)
		return nil
	}
	job := d.openJobs[at]
	draft := Draft{Kind: ledger.KindTransfer, Volume: min(g.moved.Abs(), job.total.Abs()), Reason: "the other end of a job"}
	draft.explain(g)
	if g.fills() {
		draft.FromID, draft.From, draft.ToID, draft.To = job.ID, job.Name, g.Vessel, g.name
		if lees := job.total - draft.Volume; float64(lees) <= match.LeesShare*float64(job.total) {
			draft.Loss = lees
		}
		job.total -= draft.Volume + draft.Loss
	} else {
		draft.FromID, draft.From, draft.ToID, draft.To = g.Vessel, g.name, job.ID, job.Name
		job.total += draft.Volume
	}
	d.propose(Cancelling, draft, fmt.Sprintf("%s went from %s to %s with no logged work, while that wine was %s.",
		g.name, d.unit.Brief(g.Before), d.unit.Brief(g.Before+g.Amount), job.Name), g)
	return nil
}
