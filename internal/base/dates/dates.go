package dates

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// First returns the moment that text names: of a bare date, the first of that day.
// Its errors continue a sentence that begins with the text.
func First(text string, zone *time.Location) (time.Time, error) {
	if day, err := time.Parse(dateLayout, strings.TrimSpace(text)); err == nil {
		return dayStart(day, zone), nil
	}
	return moment(text, zone)
}

// Last is like [First], but of a bare date it returns the last microsecond.
func Last(text string, zone *time.Location) (time.Time, error) {
	if day, err := time.Parse(dateLayout, strings.TrimSpace(text)); err == nil {
		return dayStart(day.AddDate(0, 0, 1), zone).Add(-time.Microsecond), nil
	}
	return moment(text, zone)
}

const dateLayout = "2006-1-2"

var (
	yearLast    = regexp.MustCompile(`^\d{1,2}[./-]\d{1,2}[./-](\d\d|\d{4})\b`)
	errYearLast = errors.New("is ambiguous, as countries order day and month differently: write year-month-day, such as 2026-03-31")
)

func dayStart(day time.Time, zone *time.Location) time.Time {
	start := inZone(day, zone)
	if start.Day() != day.Day() {
		// Summer time begins at midnight in Chile, so that this day began at one.
		_, start = start.ZoneBounds()
	}
	return start
}

func moment(text string, zone *time.Location) (time.Time, error) {
	switch at, zoned, ok := Written(text); {
	case zoned:
		return at, nil
	case ok:
		return onlyMoment(at, zone)
	case yearLast.MatchString(strings.Replace(strings.TrimSpace(text), "T", " ", 1)):
		return time.Time{}, errYearLast
	}
	return time.Time{}, errors.New("is not a date: write one such as 2026-03-31, 2026-03-31T14:30 or 2026-03-31T12:30:00Z")
}

// onlyMoment refuses a time that the zone's clocks skip or show twice.
func onlyMoment(clock time.Time, zone *time.Location) (time.Time, error) {
	t := inZone(clock, zone)
	shows := func(t time.Time) bool { return t.Format(time.DateTime) == clock.Format(time.DateTime) }
	if !shows(t) || shows(t.Add(time.Hour)) || shows(t.Add(-time.Hour)) {
		return time.Time{}, fmt.Errorf("falls in the hour when the clocks change in %s: add an offset, such as %s", zone, t.Format("-07:00"))
	}
	return t, nil
}

func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}
