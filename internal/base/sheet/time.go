package sheet

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/fold"
)

// Order says which of day and month comes first in a date such as 03/04/2026.
type Order uint8

// The orders. A column with evidence of both has them or-ed.
const (
	DayFirst Order = 1 << iota
	MonthFirst
)

var (
	timeOfDay = pattern(`(?i)^(.+?)(?:T|,? )(\d{1,2})[:h](\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)
	numerals  = pattern(`^(\d{1,4})([./-]) ?(\d{1,2})[./-] ?(\d{1,4})$`)
	dayMonth  = pattern(`^(\d{1,2})\.?[ /-](?:de )?(\pL{3,10})\.?[ /-](?:de )?(\d\d|\d{4})$`)
	monthDay  = pattern(`^(\pL{3,10})\.? (\d{1,2}),? (\d{4})$`)
)

// months has how the name of each month begins, folded.
var months = [12]string{
	"jan ene gen", "feb fev", "mar mrz maer", "apr avr abr", "may mai mag", "jun juin giu",
	"jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov", "dec dez dic",
}

// dateText is a text that is a date in one order at least.
type dateText struct {
	dayFirst, monthFirst string
	// dotted says that it is written like 03.04.2026, which no country reads month first.
	dotted bool
}

// IsTime reports whether a cell is a date, with or without a time.
func (c Cell) IsTime() bool {
	_, ok := scanTime(c.Text)
	return ok
}

// Time returns a cell as 2006-01-02 or 2006-01-02 15:04:05.999999 or, if it names its
// zone, in UTC as 2006-01-02T15:04:05.999999Z. A number is taken as a spreadsheet's
// count of days. An empty cell gives nothing and no error.
func (t *Table) Time(c Cell) (string, error) {
	const earliest, latest = 20_000, 80_000 // The years 1954 and 2119.
	switch c.Kind {
	case Empty:
		return "", nil
	case Error:
		return "", failed(c)
	}
	s, ok := scanTime(c.Text)
	if !ok {
		text, unit, _ := t.Number(c.Origin())
		if days, _ := strconv.ParseFloat(text, 64); unit == "" && days >= earliest && days <= latest {
			return fromSerial(days, t.from1904), nil
		}
		return "", fmt.Errorf("%s is %.40q, which is not a date: write it as 2026-03-31 or 2026-03-31 14:30", c.Name(), c.Text)
	}
	if s.dayFirst == s.monthFirst {
		return s.dayFirst, nil
	}
	order := t.options.Dates
	switch {
	case s.dotted && s.dayFirst != "":
		order = DayFirst
	case order == 0 && s.proves() != 0:
		order = s.proves()
	case order == 0:
		order = t.order(c.column)
	}
	switch {
	case order == DayFirst && s.dayFirst != "":
		return s.dayFirst, nil
	case order == MonthFirst && s.monthFirst != "":
		return s.monthFirst, nil
	case s.proves() != 0:
		return "", fmt.Errorf("%s is %q, which has day and month the other way round", c.Name(), c.Text)
	}
	err := &AmbiguousError{Cell: c, Readings: [2]string{s.dayFirst, s.monthFirst}}
	if order != 0 {
		err.Why = "the column has dates of both orders"
	}
	return "", err
}

func (s dateText) proves() Order {
	switch {
	case s.monthFirst == "":
		return DayFirst
	case s.dayFirst == "":
		return MonthFirst
	}
	return 0
}

func (t *Table) order(column int32) Order {
	order, weighed := t.evidence.orders[column]
	if !weighed {
		for _, row := range t.Rows {
			if s, ok := scanTime(row.Cells[t.at[column]].Text); ok {
				order |= s.proves()
			}
		}
		t.evidence.orders[column] = order
	}
	return order
}

func scanTime(text string) (s dateText, ok bool) {
	if len(text) < len("1/1/26") || len(text) > 60 || !strings.ContainsAny(text, "./- ") {
		return s, false
	}
	clock := timeOfDay().FindStringSubmatch(text)
	if clock != nil {
		text = clock[1]
	}
	both := func(date string) dateText { return dateText{dayFirst: date, monthFirst: date} }
	if m := numerals().FindStringSubmatch(text); m != nil && len(m[1]) == 4 {
		s = both(spellTime(m[1], atoi(m[3]), atoi(m[4]), clock))
	} else if m != nil {
		s = dateText{spellTime(m[4], atoi(m[3]), atoi(m[1]), clock), spellTime(m[4], atoi(m[1]), atoi(m[3]), clock), m[2] == "."}
	} else if m := dayMonth().FindStringSubmatch(text); m != nil {
		s = both(spellTime(m[3], monthOf(m[2]), atoi(m[1]), clock))
	} else if m := monthDay().FindStringSubmatch(text); m != nil {
		s = both(spellTime(m[3], monthOf(m[1]), atoi(m[2]), clock))
	}
	return s, s.dayFirst != "" || s.monthFirst != ""
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func monthOf(name string) int {
	name = fold.Header(name)
	return 1 + slices.IndexFunc(months[:], func(beginnings string) bool {
		return slices.ContainsFunc(strings.Fields(beginnings), func(beginning string) bool { return strings.HasPrefix(name, beginning) })
	})
}

// spellTime returns nothing for a date or a time that does not exist. The clock is a match of timeOfDay, or nil.
func spellTime(year string, month, day int, clock []string) string {
	if len(year) == 2 {
		year = "20" + year
	}
	date := time.Date(atoi(year), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	switch {
	case len(year) != 4 || int(date.Month()) != month || date.Day() != day:
		return ""
	case clock == nil:
		return date.Format(time.DateOnly)
	}
	hour, minute, second, half, zone := atoi(clock[2]), atoi(clock[3]), atoi(clock[4]), strings.ToLower(clock[6]), clock[7]
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return ""
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	date = date.Add(time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(atoi((clock[5] + "000000000")[:9])))
	if zone == "" {
		return date.Format("2006-01-02 15:04:05.999999")
	}
	if zone[0] == '+' || zone[0] == '-' {
		digits := strings.ReplaceAll(zone[1:], ":", "") + "00"
		date = date.Add(-time.Duration(atoi(zone[:1]+"1")*(atoi(digits[:2])*60+atoi(digits[2:4]))) * time.Minute)
	}
	return date.Format("2006-01-02T15:04:05.999999Z")
}

// fromSerial spells a spreadsheet's count of days, to the second. Less than a day is a time alone.
func fromSerial(days float64, from1904 bool) string {
	const day = 24 * 60 * 60
	zero := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		zero = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	seconds := int64(math.Round(days * day))
	moment := time.Unix(zero.Unix()+seconds, 0).UTC()
	switch {
	case seconds < day:
		return moment.Format(time.TimeOnly)
	case seconds%day == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime)
}
