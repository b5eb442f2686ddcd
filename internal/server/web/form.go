package web

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/sheet"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/ledger"
)

// field returns a value of the form or the query.
func (r request) field(name string) string { return strings.TrimSpace(r.Form.Get(name)) }

// with returns the request's own address, with one value changed and back on the first page.
func (r request) with(name, value string) string {
	values := maps.Clone(r.URL.Query())
	values.Del("page")
	values.Del(name)
	if value != "" {
		values.Set(name, value)
	}
	return strings.TrimSuffix(r.URL.Path+"?"+values.Encode(), "?")
}

// asOf returns the day that is asked about and its end. For the present they are empty and nil.
func (s *server) asOf(r request) (day string, end *time.Time, err error) {
	end, err = s.Last("the day", r.field("day"))
	if err != nil || end == nil || end.After(time.Now()) {
		return "", nil, err
	}
	return r.field("day"), end, nil
}

// dayOf is empty for the present.
func (s *server) dayOf(asOf *time.Time) string {
	if asOf == nil {
		return ""
	}
	return asOf.In(s.zone).Format(time.DateOnly)
}

func parseSeq(text string) (int64, error) {
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 1 {
		return 0, mistake.Wrong("%.40q is not the number of an event", text)
	}
	return seq, nil
}

// parseVolume takes nothing for zero, either decimal mark, and a unit other than the page's. It asks about a figure that has two readings,
// such as 1,200. But 1.200 is how the page itself writes figures, so that stands where the other reading would be more than the most there is.
// The figure that the page shows for the most is just that, however it was rounded.
func parseVolume(text string, unit units.Display, most ledger.Volume) (units.Typed, error) {
	if typed, _ := unit.ParseTyped(text); text == "" || typed == units.All {
		return typed, nil
	}
	figure, name := text, ""
	if at := strings.IndexFunc(text, unicode.IsLetter); at >= 0 {
		figure, name = strings.TrimSpace(text[:at]), text[at:]
	}
	point, comma := sheet.Readings(figure)
	if grouped, _ := unit.Parse(comma + name); point != "" && comma != "" && point != comma && (strings.Contains(text, ",") || grouped <= most) {
		return 0, mistake.Wrong("%.40q could be %s or %s %.20s: type the one that you mean", text, unmistakable(point), unmistakable(comma), cmp.Or(name, unit.Name()))
	}
	volume, err := unit.Parse(cmp.Or(point, comma) + name)
	if err != nil || volume <= 0 {
		return 0, mistake.Wrong("%.40q is not a number of %s: give one above zero with at most three decimals, such as 40 or 2.5", text, unit.Name())
	}
	if shown, _ := unit.Parse(strings.ReplaceAll(unit.Format(most), ",", "")); volume == shown {
		return units.Typed(most), nil
	}
	return units.Typed(volume), nil
}

// unmistakable writes a decimal so that its point cannot be taken to mark thousands.
func unmistakable(decimal string) string {
	if _, fraction, _ := strings.Cut(decimal, "."); len(fraction) == 3 {
		return decimal + "0"
	}
	return decimal
}

// choice is one of several links or options.
type choice struct {
	Label, Value, URL string
	Count             int
	Chosen            bool
}

// pager is a page of a list. First and Last count from 1.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// pageNumber counts from 1. Nonsense gives the first page.
func (r request) pageNumber() int {
	n, _ := strconv.ParseInt(r.field("page"), 10, 24)
	return max(1, int(n))
}

// pager gives the last page in place of one beyond it, as a list may have shrunk.
func (r request) pager(total, size int) pager {
	last := max(1, (total+size-1)/size)
	n := min(r.pageNumber(), last)
	p := pager{First: (n-1)*size + 1, Last: min(total, n*size), Total: total}
	if n > 1 {
		p.Previous = r.with("page", strconv.Itoa(n-1))
	}
	if n < last {
		p.Next = r.with("page", strconv.Itoa(n+1))
	}
	return p
}

func pageOf[T any](r request, all []T, size int) ([]T, pager) {
	p := r.pager(len(all), size)
	return all[p.First-1 : p.Last], p
}
