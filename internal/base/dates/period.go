package dates

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Span is a run of whole days.
type Span struct {
	// Name is the same however the days were written: "2026-Q1" for "2026-01..2026-03".
	Name string
	// From is the first moment of the span, and Until the first after it.
	From, Until time.Time
}

// Period reads a year (2026), a quarter (2026-Q1), a month (2026-03), a week
// (2026-W10), a day, or a range from one of these to another, both included
// (2025-08..2026-07). Its errors continue a sentence that begins with the text.
func Period(text string, zone *time.Location) (Span, error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	from, _, err := days(first)
	if err != nil {
		return Span{}, err
	}
	_, until, err := days(last)
	if err != nil {
		return Span{}, err
	}
	if !until.After(from) {
		return Span{}, errors.New("ends before it begins: put the earlier date first")
	}
	return Span{Name: periodName(from, until), From: dayStart(from, zone), Until: dayStart(until, zone)}, nil
}

// Last returns the last microsecond of the span.
func (s Span) Last() time.Time { return s.Until.Add(-time.Microsecond) }

var (
	periodSyntax = regexp.MustCompile(`^([1-9]\d{3})(?:-?[Qq]([1-4])|-(0?[1-9]|1[0-2])|-?[Ww](\d\d?))?$`)
	errNoPeriod  = errors.New("is not a period: write one such as 2026, 2026-Q1, 2026-03 or 2026-03-01..2026-03-15")
)

// days returns the first day of one year, quarter, month, week or day, and the first day after it.
func days(text string) (from, until time.Time, err error) {
	text = strings.TrimSpace(text)
	if day, err := time.Parse(dateLayout, text); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	parts := periodSyntax.FindStringSubmatch(text)
	switch {
	case yearLast.MatchString(text):
		return from, until, errYearLast
	case parts == nil:
		return from, until, errNoPeriod
	}
	year, _ := strconv.Atoi(parts[1])
	if week, err := strconv.Atoi(parts[4]); err == nil {
		return weekDays(year, week)
	}
	month, months := 1, 12
	if quarter, err := strconv.Atoi(parts[2]); err == nil {
		month, months = 3*quarter-2, 3
	} else if number, err := strconv.Atoi(parts[3]); err == nil {
		month, months = number, 1
	}
	from = time.Date(year, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
	return from, from.AddDate(0, months, 0), nil
}

func periodName(from, until time.Time) string {
	last := until.AddDate(0, 0, -1)
	lasts := func(months int) bool {
		return (int(from.Month())-1)%months == 0 && from.AddDate(0, months, 0).Equal(until)
	}
	switch {
	case last.Equal(from):
		return from.Format(time.DateOnly)
	case from.Day() != 1 || until.Day() != 1:
		return from.Format(time.DateOnly) + ".." + last.Format(time.DateOnly)
	case lasts(12):
		return from.Format("2006")
	case lasts(3):
		return fmt.Sprintf("%d-Q%d", from.Year(), (from.Month()+2)/3)
	case lasts(1):
		return from.Format("2006-01")
	}
	return from.Format("2006-01") + ".." + last.Format("2006-01")
}
