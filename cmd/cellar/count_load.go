package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/fold"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/review/stocktake"
	"github.com/cellarledger/cellarledger/internal/site"
)

// loader carries out one `cellar opening` or `cellar count`.
type loader struct {
	*app
	purpose proposal.Purpose
	site    *site.Site
	store   *projection.Store

	sheetFlags
	formats              formatFlags
	chart, by            string
	dryRun, add, replace bool
}

func (l *loader) command(cmd *cobra.Command) *cobra.Command {
	cmd.Args = arguments(1, 1)
	l.formats.addTo(cmd)
	flags := cmd.Flags()
	flags.String("at", "", "the `DATE` or time of the count; a bare date is the end of that day")
	flags.BoolVar(&l.dryRun, "dry-run", false, "show what would be booked, and book nothing")
	flags.StringVar(&l.by, "by", loginName(), "the `NAME` of who loads the count")
	flags.StringVar(&l.chart, "chart", "", "a `FILE` of heights and volumes, for a count that has dip heights")
	l.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := l.checkFlags(cmd); err != nil {
			return err
		}
		return l.withSite(func(s *site.Site) error { return l.load(cmd, s, args[0]) })
	}
	return cmd
}

func (l *loader) checkFlags(cmd *cobra.Command) error {
	if err := l.check(); err != nil {
		return err
	}
	switch {
	case strings.TrimSpace(l.by) == "":
		return mistake.Wrong("a count needs the name of who loads it: give --by NAME")
	case l.add && l.replace:
		return mistake.Wrong("--add and --replace do not go together: choose one")
	case l.purpose == proposal.StockTake && !cmd.Flags().Changed("at"):
		return mistake.Wrong("a stock-take is held against the book of its moment: give --at DATE, such as --at \"%s\"", time.Now().Format("2006-01-02 15:04"))
	}
	return nil
}

func (l *loader) load(cmd *cobra.Command, s *site.Site, path string) error {
	defer limitMemory(countMemory)()
	ctx := cmd.Context()
	status, err := s.Log.Status(ctx)
	if err != nil {
		return err
	}
	kept := s.Config.ProjectionPath()
	if status.Head.Seq == 0 { // Nothing is left on the disk unless something is booked.
		kept = ""
	}
	if l.store, err = projection.Open(kept, s.Log); err != nil {
		return err
	}
	defer l.store.Close()
	if err := l.store.CatchUp(ctx); err != nil {
		return pointToVerify(err)
	}
	l.site = s
	file, err := l.read(path)
	if err != nil {
		return err
	}
	at, err := l.moment(cmd, file)
	if err != nil {
		return err
	}
	file.At, file.By, file.Add, file.Replace = at, l.by, l.add, l.replace || len(file.Problems) > 0
	if len(file.Problems) == 0 {
		if err := l.catchUp(ctx, at); err != nil {
			return err
		}
	}
	planned, err := bridge.Preview(ctx, s, l.store, &file.Count)
	if err != nil {
		return err
	}
	if err := l.refuse(path, append(file.Problems, planned.Problems...)); err != nil {
		return err
	}
	l.store.Close() // Whoever books the count opens the projection again.
	var reply inbox.Reply
	notices := file.Notices // The rows are let go of once they are sent.
	if !l.dryRun && planned.Events > 0 {
		if reply, err = bridge.Inbox(s).Count(ctx, &file.Count); err != nil {
			return err
		}
	}
	return l.report(notices, at, planned, reply.Outcome)
}

// moment is when the count was taken. Where that is left open, by a day that has not
// ended or by no --at, a file that is loaded again or corrected keeps its moment.
func (l *loader) moment(cmd *cobra.Command, file *stocktake.File) (time.Time, error) {
	zone, now := l.site.Config.Location, time.Now().Truncate(time.Microsecond)
	today, _ := dates.Period(now.In(zone).Format(time.DateOnly), zone)
	at, err := timeFlag(cmd, "at", zone)
	switch {
	case err != nil:
		return time.Time{}, err
	case at == nil:
		last, _, err := stocktake.LastCounted(l.store, l.purpose, nil)
		return cmp.Or(last, l.site.Config.Mapping.OpeningAt, now), err
	case !at.After(now):
		return *at, nil
	case !at.Equal(today.Last()):
		return time.Time{}, mistake.Wrong("--at is in the future, as it is %s: give the time at which the count was taken", l.clock(now))
	}
	// Another stock-take of today is a new one, and wine may have moved in between.
	last, sum, err := stocktake.LastCounted(l.store, l.purpose, &today.From)
	if last.Before(today.From) || l.purpose == proposal.StockTake && sum != file.SHA256 {
		return now, err
	}
	return last, err
}

func (l *loader) read(path string) (*stocktake.File, error) {
	vessels, err := l.store.Vessels()
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, v := range vessels {
		known[fold.Name(v.Name)] = !v.Removed || known[fold.Name(v.Name)]
	}
	l.options.Known = func(vessel string) bool { return known[fold.Name(vessel)] }
	var charts *stocktake.Charts
	if l.chart != "" {
		var problems []proposal.Problem
		if charts, problems, err = stocktake.ReadCharts(l.chart, l.options); err != nil {
			return nil, err
		}
		if err := l.refuse(l.chart, problems); err != nil {
			return nil, err
		}
		for _, v := range vessels {
			charts.Classify(v.Name, v.Class)
		}
	}
	file, err := stocktake.Read(path, l.purpose, l.options, charts)
	if unit := l.site.Config.Unit; err == nil && file.Unitless && unit != units.Litres {
		return nil, fmt.Errorf("%s has volumes that name no unit, and could be %s or litres: give --unit %s or --unit L", path, unit.Name(), unit)
	}
	return file, err
}

// refuse lists every bad row, and is an error if there is one.
func (l *loader) refuse(path string, problems []proposal.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b proposal.Problem) int { return a.Line - b.Line })
	for _, p := range problems {
		l.say("%s, row %d: %s", path, p.Line, p.Message)
	}
	return fmt.Errorf("%s of %s cannot be booked, so nothing was", show.Count(len(problems), "row"), path)
}

// catchUp sees to it that the book has all that the app had when the count was taken.
func (l *loader) catchUp(ctx context.Context, at time.Time) error {
	read, behind, err := bridge.Behind(ctx, l.site, at)
	if err != nil || !behind {
		return err
	}
	if l.dryRun {
		l.say("The source has been read up to %s. What it had between then and the count is not in this preview: `cellar run --once` reads it, as does the load itself.", l.clock(read))
		return nil
	}
	if err := bridge.CatchUp(ctx, l.site, at); err != nil {
		return fmt.Errorf("the source must be read up to the count first, and has been only up to %s: %w", l.clock(read), err)
	}
	return nil
}

func (l *loader) clock(t time.Time) string {
	return t.In(l.site.Config.Location).Format("2006-01-02 15:04:05 MST")
}
