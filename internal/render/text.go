package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

func (o Output) signed(v ledger.Volume) string {
	if v > 0 {
		return "+" + o.Unit.Format(v)
	}
	return o.Unit.Format(v)
}

// seq is empty for none.
func seq(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func reversed(e *ledger.Event) int64 {
	if e.Reverses == nil {
		return 0
	}
	return *e.Reverses
}

func celsius(degrees float64) string { return fmt.Sprintf("%.4g °C", degrees) }

// some lists the first few names, and counts the others.
func some(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// joined puts a separator between those parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// labelled is empty if text is.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func (o Output) minute(t time.Time) string { return t.In(o.Zone).Format("2006-01-02 15:04") }

func (o Output) second(t time.Time) string { return t.In(o.Zone).Format("2006-01-02 15:04:05 MST") }

func (o Output) timestamp(t time.Time) cell { return cell(t.In(o.Zone).Format(time.RFC3339Nano)) }

// inUnit names the unit in the heading of a table that has no other word of it. Litres go without saying.
func (o Output) inUnit(title string) string {
	if o.Unit == units.Litres {
		return title
	}
	return title + ", " + o.Unit.Title()
}
