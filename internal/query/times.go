package query

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
)

// When turns the ledger back.
type When struct {
	AsOf    string `json:"as_of,omitempty" value:"DATE" help:"count what had happened by this time, or by the end of this date (2026-03-04)"`
	KnownAt string `json:"known_at,omitempty" value:"DATE" help:"count only what had been recorded by this time or date"`
}

func (s *Site) when(w When) (asOf, knownAt *time.Time, err error) {
	if asOf, err = s.Last("as_of", w.AsOf); err != nil {
		return nil, nil, err
	}
	knownAt, err = s.Last("known_at", w.KnownAt)
	return asOf, knownAt, err
}

// Last reads a parameter that ends a period. It gives nil for no text.
func (s *Site) Last(name, text string) (*time.Time, error) { return s.moment(name, text, dates.Last) }

func (s *Site) first(name, text string) (*time.Time, error) { return s.moment(name, text, dates.First) }

func (s *Site) moment(name, text string, read func(string, *time.Location) (time.Time, error)) (*time.Time, error) {
	if text == "" {
		return nil, nil
	}
	t, err := read(text, s.Config.Location)
	if err != nil {
		return nil, mistake.Wrong("%s %.60q %s", s.param(name), text, err)
	}
	return new(t.UTC()), nil
}

// Period reads a parameter that names a period.
func (s *Site) Period(text string) (dates.Span, error) {
	span, err := dates.Period(text, s.Config.Location)
	if err != nil {
		return span, mistake.Wrong("%s %.60q %s", s.param("period"), text, err)
	}
	return span, nil
}

// During chooses a period by its name or by its ends. Without either it is the whole ledger.
type During struct {
	Period string `json:"period,omitempty" value:"PERIOD" help:"count only this period: 2026, 2026-Q1, 2026-03, 2026-W10 or 2025-08..2026-07"`
	From   string `json:"from,omitempty" value:"DATE" help:"count what happened from this time, or from the start of this date"`
	When
}

func (s *Site) during(d During) (from, asOf, knownAt *time.Time, err error) {
	if asOf, knownAt, err = s.when(d.When); err != nil {
		return nil, nil, nil, err
	}
	if d.Period == "" {
		from, err = s.first("from", d.From)
		return from, asOf, knownAt, cmp.Or(err, s.inOrder("from", from, "as_of", asOf))
	}
	if d.From+d.AsOf != "" {
		return nil, nil, nil, mistake.Wrong("%s does not go with %s or %s: give the period, or its ends", s.param("period"), s.param("from"), s.param("as_of"))
	}
	span, err := s.Period(d.Period)
	return &span.From, new(span.Last()), knownAt, err
}

func (s *Site) inOrder(firstName string, first *time.Time, lastName string, last *time.Time) error {
	if first != nil && last != nil && last.Before(*first) {
		return mistake.Wrong("%s is after %s: give the earlier date to %[1]s", s.param(firstName), s.param(lastName))
	}
	return nil
}

// nothingKnown is what to say when no event counts.
func (s *Site) nothingKnown() string {
	if s.Store.Head().Seq == 0 {
		return "The ledger has no events yet."
	}
	return fmt.Sprintf("The ledger had recorded nothing by then. To ask what had happened by a date, use %s, not %s.", s.param("as_of"), s.param("known_at"))
}
