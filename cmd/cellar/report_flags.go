package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/internal/render"
)

// reportFlags are those of every report.
type reportFlags struct {
	formatFlags
	period, xlsx     string
	asFiled, current bool
}

func (f *reportFlags) addTo(cmd *cobra.Command) {
	cmd.Args, cmd.ValidArgsFunction = arguments(0, 0), cobra.NoFileCompletions
	f.formatFlags.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.period, "period", "", "the `PERIOD`, such as 2026-03, 2026-Q1, 2026 or 2025-08..2026-07 (required)")
	flags.StringVar(&f.xlsx, "xlsx", "", "write a workbook to this `FILE`")
	flags.BoolVar(&f.asFiled, "as-filed", false, "show a closed period without its amendments")
	flags.BoolVar(&f.current, "current", false, "show a closed period as if it were open, by today's rules")
	flags.String("known-at", "", "count events that were recorded up to this `DATE` or time")
	flags.String("seq", "", "count events up to the one with this `SEQ`")
}

func (f *reportFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, pair := range [][2]string{{"xlsx", "json"}, {"xlsx", "csv"}, {"as-filed", "current"}, {"known-at", "seq"}} {
		if given(pair[0]) && given(pair[1]) {
			return usagef("--%s and --%s do not go together: choose one", pair[0], pair[1])
		}
	}
	switch {
	case !given("period"):
		return usagef("--period is missing: give one such as 2026-03, 2026-Q1 or 2026")
	case given("xlsx") && !strings.EqualFold(filepath.Ext(f.xlsx), ".xlsx"):
		return usagef("--xlsx %.60q is not the name of a workbook: give one that ends in .xlsx", f.xlsx)
	}
	return nil
}

func (f *reportFlags) view() report.View {
	switch {
	case f.asFiled:
		return report.Filed
	case f.current:
		return report.Current
	}
	return report.Amended
}

// withReport calls use with the period that the flags ask about.
func (a *app) withReport(cmd *cobra.Command, f *reportFlags, use func(render.Output, *report.Period) error) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	return a.withSite(func(s site) error {
		span, err := dates.Period(f.period, s.config.Location)
		if err != nil {
			return usagef("--period %.60q %w", f.period, err)
		}
		knownAt, err := timeFlag(cmd, "known-at", s.config.Location)
		if err != nil {
			return err
		}
		return a.withProjection(cmd.Context(), s, func(store *projection.Store) error {
			seq, err := seqFlag(cmd, store)
			if knownAt != nil {
				if seq, err = store.SeqAt(knownAt); err == nil && seq == 0 {
					return usagef("the ledger had recorded nothing by then: give a later --known-at")
				}
			}
			if err != nil {
				return err
			}
			period, err := findPeriod(s, store, span, seq)
			switch {
			case err != nil:
				return err
			case f.asFiled && period.Filing == nil:
				return fmt.Errorf("%s has not been closed, up to event %d: leave out --as-filed", span.Name, seq)
			case span.Until.After(time.Now()):
				a.say("%s has not ended, so its figures may still change.", span.Name)
			}
			return use(a.output(s, f.format()), period)
		})
	})
}

// seqFlag returns the event that --seq names, or else the last.
func seqFlag(cmd *cobra.Command, store *projection.Store) (int64, error) {
	flag, last := cmd.Flags().Lookup("seq"), store.Head().Seq
	if !flag.Changed {
		return last, nil
	}
	seq, err := parseSeq(flag.Value.String())
	if err == nil && seq > last {
		return 0, usagef("there is no event %d: the ledger ends at %d", seq, last)
	}
	return seq, err
}

func findPeriod(s site, store *projection.Store, span dates.Span, seq int64) (*report.Period, error) {
	return report.FindAt(store, report.Basis{Period: span, Zone: s.config.Location, Rules: s.config.Reports}, seq)
}

// deliver prints a report, or writes its workbook. A table has the notes under it.
func (a *app) deliver(f *reportFlags, notes []string, show func() error, workbook func(io.Writer) error) error {
	if f.xlsx != "" || f.format() != render.Table {
		for _, note := range notes {
			a.say("%s", note)
		}
	}
	if f.xlsx == "" {
		return show()
	}
	// An earlier file of that name stays as it is until the new one is whole.
	var whole bytes.Buffer
	if err := workbook(&whole); err != nil {
		return err
	}
	if err := os.WriteFile(f.xlsx, whole.Bytes(), 0o666); err != nil {
		return fmt.Errorf("%w: give --xlsx a file in a folder that you may write to, and close it if it is open", err)
	}
	a.say("Wrote %s.", f.xlsx)
	return nil
}
