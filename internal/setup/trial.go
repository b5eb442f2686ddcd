package setup

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Examine holds a draft against what the translator itself makes of it. What is amiss becomes a question.
func (d *Draft) Examine(trial *bridge.Trial, zone *time.Location) {
	for _, failure := range trial.Failures {
		d.open = append(d.open, fmt.Sprintf("The draft does not work as it is: %s.", failure))
	}
	if trial.Total() == 0 {
		d.confirm(fmt.Sprintf("By %s, the cellar holds no wine.", d.Volumes), "change `volumes`"+orStock)
	}
	if odd := filter(trial.Vessels, isImpossible); len(odd) > 0 {
		d.confirm(fmt.Sprintf("These hold less than nothing, or far more than they take: %s.", some(collect(odd, withCapacity))),
			"correct the figure in the app, or else `volume`, `unit` or `where`")
	}
	if off := d.site.Stock.mismatches(trial, d.Unit); len(off) > 0 {
		d.confirm(fmt.Sprintf("The draft differs from %s: %s.", d.site.Stock.File, some(off)), "correct the mapping, or export the report anew and run init again")
	}
	if !bearsOutPast(trial.Past) {
		return
	}
	d.history, d.withHistory = trial.Past.First.In(zone).Format(time.DateOnly), trial.Summed
	if d.person != nil {
		text := fmt.Sprintf("The app's log goes back to %s, and leads to today's volumes. Shall the first run book that work too?", d.history)
		d.withHistory = d.person(Question{text, []string{"yes", "no"}}) == 0
	}
}

// OffersHistory reports whether the file has `history_since` as a comment.
func (d *Draft) OffersHistory() bool { return d.history != "" && !d.withHistory }

func isImpossible(v bridge.TriedVessel) bool {
	return v.Stored < -ledger.Litre || v.Capacity > 0 && float64(v.Stored) > farOver*float64(v.Capacity)
}

func withCapacity(v bridge.TriedVessel) string {
	if v.Stored < 0 {
		return fmt.Sprintf("%s has %s L", v.Name, figure(inLitres(v.Stored)))
	}
	return fmt.Sprintf("%s has %s L of %s L", v.Name, figure(inLitres(v.Stored)), figure(inLitres(v.Capacity)))
}

func inLitres(v ledger.Volume) float64 { return float64(v) / float64(ledger.Litre) }

// mismatches returns where a trial differs from the report, whose bare figures may be in the app's unit.
func (s *Stock) mismatches(trial *bridge.Trial, unit Unit) []string {
	if s == nil {
		return nil
	}
	held := map[int]float64{}
	for _, v := range trial.Vessels {
		held[s.line(v.Name)] += inLitres(v.Stored)
	}
	in := func(size float64) (off []string) {
		for i, line := range s.Lines {
			switch stored, found := held[i]; {
			case !found && line.Litres != 0:
				off = append(off, "no vessel is called "+line.Vessel)
			case math.Abs(stored-line.Litres*size) > line.Slack*size:
				off = append(off, fmt.Sprintf("%s has %s L and not %s L", line.Vessel, figure(stored), figure(line.Litres*size)))
			}
		}
		return off
	}
	if s.Unitless && len(in(unit.Litres)) < len(in(1)) {
		return in(unit.Litres)
	}
	return in(1)
}

// bearsOutPast reports whether the log is whole enough, and well enough understood, for the past to be rebuilt from it.
func bearsOutPast(past translate.Replay) bool {
	return past.Rows > 0 &&
		20*max(past.Undated, past.Unreadable) <= past.Rows &&
		2*knownRows(past) >= past.Rows &&
		4*(past.Exact+past.Near) >= 3*past.Vessels
}

func knownRows(past translate.Replay) int {
	known := past.Rows
	for _, n := range past.Unknown {
		known -= n
	}
	return known
}

// A Line is one of the few in which a mapping's trial is told.
type Line struct{ Topic, Text string }

// largestShown is how many vessels someone will hold against the app's screen.
const largestShown = 5

// Summary tells what a mapping gives, and how much of the logged past it reproduces. Stock may be nil.
func Summary(trial *bridge.Trial, stock *Stock, unit Unit, cfg *config.Config) []Line {
	volume := func(v ledger.Volume) string {
		if unit.Litres <= 1 {
			return cfg.Unit.Amount(v)
		}
		return fmt.Sprintf("%s (%s %s)", units.Litres.Amount(v), figure(math.Round(100*inLitres(v)/unit.Litres)/100), unit.Name)
	}
	filled := filter(trial.Vessels, func(v bridge.TriedVessel) bool { return v.Stored != 0 })
	lines := []Line{{"total", fmt.Sprintf("%s in %d of %s", volume(trial.Total()), len(filled), show.Count(len(trial.Vessels), "vessel"))}}
	if len(filled) > 0 {
		largest := collect(filled[:min(len(filled), largestShown)], func(v bridge.TriedVessel) string { return untranslated(v.Name) + " " + volume(v.Stored) })
		lines = append(lines, Line{"largest", strings.Join(largest, "; ")})
	}
	if stock != nil {
		right := len(stock.Lines) - len(stock.mismatches(trial, unit))
		text := fmt.Sprintf("%d of the %d figures of %s are met", right, len(stock.Lines), stock.File)
		if more := filter(filled, func(v bridge.TriedVessel) bool { return stock.line(v.Name) < 0 }); len(more) > 0 {
			text += fmt.Sprintf(", and it lacks %s with wine, such as %s", show.Count(len(more), "vessel"), more[0].Name)
		}
		lines = append(lines, Line{"stock", text})
	}
	return append(lines, Line{"past", pastOf(trial, cfg)})
}

func pastOf(trial *bridge.Trial, cfg *config.Config) string {
	past := trial.Past
	if past.Rows == 0 {
		return "no logged work was found; work that no row states is inferred from the volumes"
	}
	text := show.Count(past.Rows, "logged row")
	if !past.First.IsZero() {
		text += " since " + past.First.In(cfg.Location).Format(time.DateOnly)
	}
	text += fmt.Sprintf(", %d %% with a known kind; ", 100*knownRows(past)/past.Rows)
	if trial.Summed {
		return text + "the volumes are their sum"
	}
	text += fmt.Sprintf("they lead to %d of %d volumes exactly", past.Exact, past.Vessels)
	if past.Near > 0 {
		text += fmt.Sprintf(" and to %d within a dip", past.Near)
	}
	if past.Exact < past.Vessels {
		text += fmt.Sprintf("; %s are older than the log, or not in it", cfg.Unit.Amount(past.Unexplained))
	}
	return text
}
