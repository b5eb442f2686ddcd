package proposal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
	"github.com/cellarledger/cellarledger/translate/match"
)

// A row of the app's log may be saved long before or after its volumes. The ledger then
// has the wine already, as adjusts or as an inferred movement, and the row takes their place.

// fromFinding drafts the work that the app logged, and that the book lacks or has twice.
func fromFinding(f translate.Finding) Proposal {
	op := f.Operation
	f.Operation = nil
	if op == nil {
		return Proposal{Finding: f}
	}
	if f.Kind == translate.RowsVanished {
		return Proposal{Finding: f, Author: Bridge, Draft: &Draft{Kind: op.Kind, Volume: op.Volume, Parts: op.Parts, Gone: true}}
	}
	draft := &Draft{
		Kind: op.Kind, FromID: op.FromID, From: op.From, ToID: op.ToID, To: op.To,
		Volume: op.Volume, Loss: op.Loss, Time: op.Time, Operator: op.Operator, Drafted: f.Time,
		Reason: cmp.Or(op.Note, "logged in the app"), Parts: op.Parts, Rows: op.Rows, Still: op.Summed,
	}
	if f.Kind == translate.OpeningDiffers {
		draft.FollowsApp, draft.LotID, draft.Reason = true, op.LotID, "the app's volume, in place of the opening count"
	}
	if op.Seq != 0 {
		draft = &Draft{Kind: ledger.KindAdjust, Covers: op.Seq, Reason: fmt.Sprintf("the %s of event %d, which was entered after this dip", op.Kind, op.Seq)}
	}
	if f.Kind == translate.AlreadyDipped {
		draft.Likely = f.Seq
	}
	return Proposal{Finding: f, Author: Bridge, Draft: draft}
}

// lateRow is a logged job that no volume moved with.
type lateRow struct {
	match.Operation
	draft *Draft
	// together is what all the rows that were saved with it claim of each vessel.
	together map[string]ledger.Volume
	placed   bool
}

// claims returns what a draft does to the app's vessels.
func (d *Draft) claims() []match.Claim {
	claims := []match.Claim{{Vessel: d.FromID, Amount: -d.Volume - d.Loss}, {Vessel: d.ToID, Amount: d.Volume}}
	for _, part := range d.Parts {
		claims = append(claims, match.Claim{Vessel: part.VesselID, Amount: part.Volume})
	}
	return slices.DeleteFunc(claims, func(c match.Claim) bool { return c.Vessel == "" || translate.IsInWork(c.Vessel) })
}

// crosses reports whether a row brings wine into the cellar, or takes it out.
func (r *lateRow) crosses() bool { return r.draft.Kind.Party() != "" }

// lateRows returns the proposals so far that book a row of the log.
func (d *drafter) lateRows() (rows []*lateRow, operations []match.Operation) {
	saved := map[int64]map[string]ledger.Volume{}
	for _, p := range d.proposals {
		draft := p.Draft
		if draft != nil && draft.Covers != 0 {
			for _, g := range d.byVessel[p.VesselID] {
				g.taken = g.taken || g.Seq == draft.Likely
			}
			continue
		}
		if draft == nil || p.Kind != translate.MovedNothing && p.Kind != translate.AlreadyDipped {
			continue
		}
		draft.Logged, draft.Likely = p.Table+" "+p.Key, 0
		row := &lateRow{draft: draft}
		row.When = match.When{Earliest: slices.MinFunc([]time.Time{draft.Time, p.Time}, time.Time.Compare), Latest: p.Time}
		row.Claims = draft.claims()
		if saved[p.Time.UnixNano()] == nil {
			saved[p.Time.UnixNano()] = map[string]ledger.Volume{}
		}
		row.together = saved[p.Time.UnixNano()]
		for _, claim := range row.Claims {
			row.together[claim.Vessel] += claim.Amount
		}
		rows = append(rows, row)
	}
	for _, row := range rows {
		operations = append(operations, row.Operation)
	}
	return rows, operations
}

// placeRows gives each row what the ledger has of its wine: the gaps that the matcher
// found for it, else a movement that nothing was logged for, else a part of other gaps.
func (d *drafter) placeRows(rows []*lateRow, jobs []match.Job) error {
	for _, job := range jobs {
		if job.Operation < 0 {
			continue
		}
		row := rows[job.Operation]
		shares := slices.ContainsFunc(row.Claims, func(c match.Claim) bool { return row.together[c.Vessel] != c.Amount })
		inWork := translate.IsInWork(row.draft.FromID) || translate.IsInWork(row.draft.ToID)
		if len(job.Changes) == len(row.Claims) && !shares && !inWork {
			row.takeWhole(d.gapsOf(job))
		}
	}
	for _, row := range rows {
		if row.placed || len(row.Claims) == 0 {
			continue
		}
		if err := d.supersede(row); err != nil {
			return err
		}
		if row.placed {
			continue
		}
		for _, claim := range row.Claims {
			d.takePart(row, claim)
		}
	}
	for _, row := range rows {
		if !row.crosses() {
			continue
		}
		d.loggedLate[row.draft.Supersedes] = true
		for _, seq := range row.draft.Explains {
			d.loggedLate[seq] = true
		}
	}
	return nil
}

func (r *lateRow) takeWhole(gaps []*gap) {
	d := r.draft
	d.Parts = nil
	fell, rose := d.takeWhole(gaps)
	// Beyond what temperature does, the row's own figure is what was bottled or shipped.
	if rest := fell.total - d.Volume; rose.total == 0 && rest > d.Loss+d.Volume/200 {
		d.Loss = rest
	}
	for _, g := range gaps {
		g.taken = true
	}
	r.placed = true
}

// supersede has a row take the place of the nearest movement that shows its wine in each vessel.
func (d *drafter) supersede(row *lateRow) error {
	events, err := d.store.Posted(row.Claims[0].Vessel, row.When.Earliest.Add(-slowest), d.store.Head().Seq)
	var best *ledger.Event
	var least ledger.Volume
	for i := range events {
		e := &events[i]
		if !isUnlogged(e) || e.EventTime.Sub(row.When.Latest) > slowest {
			continue
		}
		if miss, shows := row.shownBy(e); shows && (best == nil || miss < least) {
			best, least = e, miss
		}
	}
	if best != nil {
		row.draft.Supersedes, row.placed = best.Seq, true
		row.draft.noLaterThan(best, false)
	}
	return err
}

// shownBy reports whether a movement has at least a row's litres, but for lees, and by how much it misses them.
func (r *lateRow) shownBy(e *ledger.Event) (miss ledger.Volume, shows bool) {
	_, lots := byVessel(e.Postings)
	for _, claim := range r.Claims {
		posted := sum(lots[claim.Vessel])
		if posted > 0 != (claim.Amount > 0) || float64(posted.Abs()) < (1-match.LeesShare)*float64(claim.Amount.Abs()) {
			return 0, false
		}
		miss += (posted - claim.Amount).Abs()
	}
	// Wine that went to another vessel was not bottled as well.
	return miss, !r.crosses() || len(lots) == 1
}

// takePart has a row explain those of a vessel's gaps that are nearest and fit best: several jobs
// may have been typed as one change, or one as several.
func (d *drafter) takePart(row *lateRow, claim match.Claim) {
	gaps := slices.DeleteFunc(slices.Clone(around(d.byVessel[claim.Vessel], row.When)), func(g *gap) bool {
		return g.Amount > 0 != (claim.Amount > 0) || 10*g.Amount.Abs() < claim.Amount.Abs() || g.taken && !g.shared
	})
	away := func(g *gap) time.Duration { return g.When.Latest.Sub(row.When.Latest).Abs() }
	misfit := func(g *gap) int {
		all := row.together[claim.Vessel]
		switch miss := (g.Amount - all).Abs(); {
		case miss <= all.Abs()/200:
			return 0
		case miss <= max(ledger.Litre/2, all.Abs()/8):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(gaps, func(a, b *gap) int {
		return cmp.Or(cmp.Compare(away(a)/time.Hour, away(b)/time.Hour), misfit(a)-misfit(b), cmp.Compare(away(a), away(b)))
	})
	var total ledger.Volume
	for n, g := range gaps {
		if float64(total) >= (1-match.LeesShare)*float64(claim.Amount.Abs()) {
			gaps = gaps[:n]
			break
		}
		total += g.Amount.Abs()
	}
	if len(gaps) == 0 || 2*total < claim.Amount.Abs() {
		return
	}
	row.draft.explain(slices.MinFunc(gaps, func(a, b *gap) int { return cmp.Compare(a.Seq, b.Seq) }))
	for _, g := range gaps {
		g.taken, g.shared = true, true
	}
}
