package query

import (
	"context"

	"github.com/cellarledger/cellarledger/internal/query/habits"
)

var _ = declare(About{
	Command: "habits", Route: "/habits", Tool: "habits", Units: true,
	Summary: "Show where litres go unexplained, and how late work is entered",
	Help: `Show where capture is weak, by reason, vessel, operator and week.

SHORT and OVER are what readings found below and above the book without a known
cause, and EXPLAINED the same with one. An entry is LATE if the app got it more
than a day after the work. Neither a stopped bridge nor a correction is late.
Without a period, it covers the whole ledger.`,
	Examples: `  cellar habits
  cellar habits --period 2026-Q1 --by operator
  cellar habits --from 2026-09-01 --by week --csv`,
	Use:     "Where litres go unexplained and how late work is entered: the total, and then each reason, vessel, operator and week.",
	Choices: map[string][]string{"by": texts(habits.Ways())},
}, (*Site).Habits, rows)

// HabitParams choose a period.
type HabitParams struct {
	During
	By string `json:"by,omitempty" value:"THING" help:"only a line for each reason, vessel, operator or week"`
	Paging
}

// Habits says where capture is weak.
type Habits struct {
	*habits.Report
	// By is empty for the overview.
	By   habits.By
	site *Site
}

// Habits goes through a period's adjusts and entries.
func (s *Site) Habits(ctx context.Context, p HabitParams) (a Habits, err error) {
	a.site = s
	q, by, err := s.habitQuestion(p)
	if err != nil {
		return a, err
	}
	a.By = by
	a.Report, err = habits.Ask(ctx, s.Store, q)
	return a, err
}

// HabitEntries returns the events behind the group that has an id.
func (s *Site) HabitEntries(ctx context.Context, p HabitParams, id string) ([]habits.Entry, error) {
	q, by, err := s.habitQuestion(p)
	if err != nil {
		return nil, err
	}
	return habits.Entries(ctx, s.Store, q, by, id)
}

func (s *Site) habitQuestion(p HabitParams) (q habits.Question, by habits.By, err error) {
	q.Zone = s.Config.Location
	if q.From, q.AsOf, q.KnownAt, err = s.during(p.During); err != nil {
		return q, by, err
	}
	by, err = oneOf(s.param("by"), p.By, habits.Ways()...)
	return q, by, err
}

// Print implements [Answer].
func (a Habits) Print(_ context.Context, p Printer) error {
	switch {
	case a.Seq == 0:
		p.Say("%s", a.site.nothingKnown())
		return nil
	case a.By == "":
		return p.Habits(a.Report)
	case len(a.Groups[a.By]) == 0:
		p.Say("There is nothing to show by %s for this period.", a.By)
	}
	return p.HabitsBy(a.Report, a.By)
}
