package dates

import (
	"fmt"
	"time"
)

// Unit is a way to divide the calendar.
type Unit string

// The units. Weeks are those of ISO 8601, which begin on Monday.
const (
	Week    Unit = "week"
	Month   Unit = "month"
	Quarter Unit = "quarter"
	Year    Unit = "year"
)

// Around returns the week, month, quarter or year that has a moment in it.
// [Period] reads its name.
func (u Unit) Around(t time.Time, zone *time.Location) Span {
	year, month, day := t.In(zone).Date()
	if u == Week {
		from := monday(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
		year, week := from.ISOWeek()
		return Span{Name: fmt.Sprintf("%04d-W%02d", year, week), From: dayStart(from, zone), Until: dayStart(from.AddDate(0, 0, 7), zone)}
	}
	months := 1
	switch u {
	case Quarter:
		months = 3
	case Year:
		months = 12
	}
	from := time.Date(year, month-(month-1)%time.Month(months), 1, 0, 0, 0, 0, time.UTC)
	until := from.AddDate(0, months, 0)
	return Span{Name: periodName(from, until), From: dayStart(from, zone), Until: dayStart(until, zone)}
}

// monday returns the first day of a day's week.
func monday(day time.Time) time.Time { return day.AddDate(0, 0, -(int(day.Weekday())+6)%7) }

// weekDays is like days for a numbered week. The first has the 4th of January in it.
func weekDays(year, week int) (from, until time.Time, err error) {
	from = monday(time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)).AddDate(0, 0, 7*(week-1))
	if of, _ := from.ISOWeek(); of != year {
		return from, until, fmt.Errorf("is not a period: %d has no week %d", year, week)
	}
	return from, from.AddDate(0, 0, 7), nil
}
