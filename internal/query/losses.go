package query

import (
	"cmp"
	"context"

	"github.com/cellarledger/cellarledger/internal/query/losses"
	"github.com/cellarledger/cellarledger/internal/render"
)

var _ = declare(About{
	Command: "losses", Route: "/losses", Tool: "losses", Schema: "Losses", Units: true,
	Summary: "Show where wine was lost between receipt and bottle",
	Help: `Show the waterfall from the opening stock to the closing one: what came in, what
each stage lost, what readings found short or over, and what went out. Beside it
stand the legal ceilings of limits.jurisdiction, and a note that cites the events.

Gains and losses stand apart, but dips of a vessel that cancel are no loss against
a ceiling. Reversed events count nowhere.
Without a period, it covers the whole ledger.`,
	Examples: `  cellar losses --period 2026-03
  cellar losses --period 2025-08..2026-07 --by lot --unit hL
  cellar losses --period 2026 --where bond=North --by ceiling
  cellar losses --class barrel --by month --csv
  cellar losses --period 2026 --known-at 2027-01-15 --by ceiling --json`,
	Use: "Where wine was lost in a period: each step from the opening stock to the closing one, " +
		"with the largest events behind each loss, and any legal ceilings. Only its parts are paged.",
	Choices: map[string][]string{"by": texts(lossViews)},
}, (*Site).Losses, replyLosses)

// These are views of the whole waterfall, where the other values of by divide it.
const (
	byStage   losses.By = "stage"
	byCeiling losses.By = "ceiling"
)

var lossViews = append([]losses.By{byStage, byCeiling}, losses.Ways()...)

// LossParams choose a period and some wine.
type LossParams struct {
	During
	Vessel string `json:"vessel,omitempty" value:"VESSEL" help:"count only the wine in this vessel"`
	Lot    string `json:"lot,omitempty" value:"LOT" help:"count only the wine of this lot"`
	Class  string `json:"class,omitempty" value:"CLASS" help:"count only the wine in vessels of this class, such as barrel"`
	Having
	By string `json:"by,omitempty" value:"THING" help:"a line for each stage (the default) or ceiling, or a waterfall for each lot, class, vessel, week, month, quarter or year"`
	Paging
}

// Losses is the waterfall from the opening stock to the closing one.
type Losses struct {
	*losses.Report
	By   losses.By
	site *Site
}

// Losses works the waterfall out.
func (s *Site) Losses(ctx context.Context, p LossParams) (a Losses, err error) {
	a.site = s
	q := losses.Question{Zone: s.Config.Location, Limits: s.Config.Limits, Rules: s.Config.Reports}
	if q.From, q.AsOf, q.KnownAt, err = s.during(p.During); err != nil {
		return a, err
	}
	if a.By, err = oneOf(s.param("by"), cmp.Or(p.By, string(byStage)), lossViews...); err != nil {
		return a, err
	}
	if a.By != byStage && a.By != byCeiling {
		q.By = a.By
	}
	if q.VesselID, q.LotID, err = s.wine(p.Vessel, p.Lot); err != nil {
		return a, err
	}
	if q.Class, err = s.Class(p.Class); err != nil {
		return a, err
	}
	if q.Where, err = s.where(p.Having); err != nil {
		return a, err
	}
	a.Report, err = losses.Ask(ctx, s.Store, q)
	return a, err
}

// Print implements [Answer].
func (a Losses) Print(_ context.Context, p Printer) (err error) {
	switch {
	case a.Seq == 0:
		p.Say("%s", a.site.nothingKnown())
		return nil
	case a.By == byStage:
		err = p.Waterfall(a.Report)
	case a.By == byCeiling:
		err = p.Ceilings(a.Report)
	default:
		return p.LossParts(a.Report, a.By)
	}
	missed := len(a.Ceilings) == 0 && (a.By == byCeiling || p.Format == render.Table)
	if jurisdiction := a.site.Config.Limits.Jurisdiction; missed && jurisdiction == "" {
		p.Say("To see legal ceilings, name yours in the configuration, as in `limits: {jurisdiction: de}`.")
	} else if missed && !a.Until.IsZero() {
		p.Say("There are no built-in ceilings for %q. Give yours under limits.losses in the configuration.", jurisdiction)
	}
	return err
}
