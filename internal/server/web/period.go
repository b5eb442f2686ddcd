package web

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
)

const (
	wholeLedger = "all"
	// quickEvents is how many events can be added up while someone waits.
	quickEvents = 100_000
)

// period is the time that a page is about, with the others on offer.
type period struct {
	Name string
	// asked is empty for the whole ledger.
	asked  query.During
	Groups []periodGroup
}

// wine is the attributes that a page is narrowed to, such as bond=North.
type wine struct{ query.Having }

func wineOf(r request) (w wine) {
	for _, term := range r.Form["where"] {
		if term = strings.TrimSpace(term); term != "" {
			w.Where = append(w.Where, term)
		}
	}
	return w
}

// link gives the address of a page about the same wine.
func (w wine) link(path, period string) string {
	return path + "?" + url.Values{"period": {period}, "where": w.Where}.Encode()
}

// partWithin names the days of a week or month that lie within a page's period, since its figures count no others.
func (s *server) partWithin(name string, when period) string {
	part, badPart := dates.Period(name, s.zone)
	whole, badWhole := dates.Period(when.asked.Period, s.zone)
	if badPart != nil || badWhole != nil || !part.From.Before(whole.From) && !part.Until.After(whole.Until) {
		return name
	}
	first := max(s.dayOf(&part.From), s.dayOf(&whole.From))
	last := min(s.dayOf(new(part.Last())), s.dayOf(new(whole.Last())))
	return first + ".." + last
}

type periodGroup struct {
	Label   string
	Choices []choice
}

// periodOrAll starts with the whole ledger, or with the last month of a long one.
func (s *server) periodOrAll(r request) (period, error) {
	usual := wholeLedger
	if s.Store.Head().Seq > quickEvents {
		usual = s.lastMonth()
	}
	return s.periodAmongAll(cmp.Or(r.field("period"), usual))
}

// periodAmongAll also offers the whole ledger.
func (s *server) periodAmongAll(name string) (period, error) {
	p, err := s.period(name)
	p.Groups = slices.Insert(p.Groups, 0, periodGroup{"All", []choice{{Label: "The whole ledger", Value: wholeLedger, Chosen: name == wholeLedger}}})
	return p, err
}

// lastMonth names the month in which the last event was recorded.
func (s *server) lastMonth() string {
	return dates.Month.Around(s.Store.Head().RecordedTime, s.zone).Name
}

func (s *server) period(name string) (period, error) {
	p := period{Name: name}
	if name != wholeLedger {
		span, err := s.Period(name)
		if err != nil {
			return p, err
		}
		p.Name, p.asked.Period = span.Name, span.Name
	}
	begins, err := s.Store.Earliest(projection.Query{Standing: true})
	if err != nil {
		return p, err
	}
	const mostOffered = 84
	offered := name == wholeLedger
	for _, unit := range []dates.Unit{dates.Year, dates.Quarter, dates.Month} {
		group := periodGroup{Label: capital(string(unit)) + "s"}
		span := unit.Around(s.Store.Head().RecordedTime, s.zone)
		for ; span.Until.After(begins) && len(group.Choices) < mostOffered; span = unit.Around(span.From.Add(-time.Hour), s.zone) {
			c := choice{Label: span.Name, Value: span.Name, Chosen: span.Name == p.Name}
			if unit == dates.Month {
				c.Label = span.From.In(s.zone).Format("January 2006")
			}
			group.Choices, offered = append(group.Choices, c), offered || c.Chosen
		}
		p.Groups = append(p.Groups, group)
	}
	if !offered {
		p.Groups = append(p.Groups, periodGroup{"Other", []choice{{Label: p.Name, Value: p.Name, Chosen: true}}})
	}
	return p, nil
}
