package web

import (
	"fmt"
	"html/template"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/ledger"
)

const dayLayout = "2 Jan 2006"

// funcs are what templates may call. Only figure and vesselRows make markup.
func (s *server) funcs() template.FuncMap {
	version := styleVersion()
	in := func(layout string) func(time.Time) string {
		return func(t time.Time) string { return t.In(s.zone).Format(layout) }
	}
	return template.FuncMap{
		"styleVersion": func() string { return version },
		"words":        func() render.Words { return s.words },
		"draft":        s.Output(nil, render.Table).Draft,
		"effect":       s.Output(nil, render.Table).Effect,
		"count":        show.Count[int],
		"attribute":    lineage.Attribute,

		// A figure is in the site's unit. {{unit}} is its symbol, and {{unit.Name}} its name in the plural.
		"unit":       func() units.Display { return s.unit },
		"volume":     func(v ledger.Volume) template.HTML { return figure(s.unit, "", v) },
		"signed":     func(v ledger.Volume) template.HTML { return figure(s.unit, "+", v) },
		"rounded":    func(v ledger.Volume) string { return rounded(s.unit, v) },
		"vesselRows": s.vesselRows,
		"number":     number,
		"percent":    func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"rate":       func(share float64) string { return fmt.Sprintf("%.6g %%", 100*share) },

		"day":    in(dayLayout),
		"minute": in(dayLayout + ", 15:04"),
		"clock":  in("15:04"),
		"ago":    ago,
		"now":    time.Now,
		"today":  func() string { return time.Now().In(s.zone).Format(time.DateOnly) },

		"spoken":  func(name any) string { return show.Spoken(fmt.Sprint(name)) },
		"capital": capital,
		"link":    link,
	}
}

// figure gives a volume with the decimals apart, so that they can stand back.
func figure(unit units.Display, plus string, v ledger.Volume) template.HTML {
	if v <= 0 {
		plus = ""
	}
	whole, decimals, _ := strings.Cut(strings.Replace(unit.Format(v), "-", "−", 1), ".")
	return template.HTML(plus + whole + `<span class="decimals">.` + decimals + `</span>`)
}

// rounded gives whole units, or below ten of them tenths. Hectolitres are large, and keep whole litres.
// Gallons keep tenths below a hundred, since a barrel often lacks less than one.
func rounded(unit units.Display, v ledger.Volume) string {
	places := 0
	if unit == units.Hectolitres {
		places = 2
	}
	small := 10.0
	if unit == units.Gallons {
		small = 100
	}
	if math.Abs(float64(v))*math.Pow10(places) < small*unit.Size() {
		places++
	}
	text := unit.Rounded(v, places)
	if places > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return strings.Replace(show.Grouped(text), "-", "−", 1)
}

func number(n int) string { return strings.Replace(show.Grouped(strconv.Itoa(n)), "-", "−", 1) }

// shareOf is from 0 to 1, and 0 where there is no whole.
func shareOf[N ledger.Volume | int](part, whole N) float64 {
	if whole <= 0 {
		return 0
	}
	return min(1, max(0, float64(part)/float64(whole)))
}

func ago(t time.Time) string {
	switch since := time.Since(t); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return show.Count(int(since/time.Minute), "minute") + " ago"
	default:
		return render.Words{}.Delay(since) + " ago"
	}
}

// capital is for our own wording: a name must keep its case.
func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// link gives a path with a query of names and values, less those that are empty. Of two with one name, the later counts.
func link(path string, pairs ...string) string {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		values.Del(pairs[i])
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}
