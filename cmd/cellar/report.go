package main

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
	"github.com/cellarledger/cellarledger/internal/query/report"
	"github.com/cellarledger/cellarledger/internal/render"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Make the worksheets for excise returns",
		Long: `Make the worksheets for excise returns, each stamped with the ledger's seq and hash.
They are worksheets, not filings: check them before you copy a figure to a form.`,
		Example: `  cellar report ttb --period 2026-03
  cellar report register --period 2026 --xlsx register.xlsx`,
		// The flags of a misspelt report must not hide that mistake.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("say which report: `cellar report ttb` or `cellar report register`")
			}
			return usagef("there is no report %.40q; %s", args[0], suggest.Hint(args[0], []string{"ttb", "register"}))
		},
	}
	cmd.AddCommand(a.ttbCommand(), a.registerCommand())
	return cmd
}

func (a *app) ttbCommand() *cobra.Command {
	var (
		flags   reportFlags
		chosen  report.Cell
		entries bool
	)
	cmd := &cobra.Command{
		Use:   "ttb",
		Short: "Work out the bulk section of TTB Form 5120.17",
		Long: `Work out Part I, Section A of TTB Form 5120.17, in US gallons by tax class.
--line and --class open a figure into its events.

A closed period is shown as it was filed, with what has amended it since.`,
		Example: `  cellar report ttb --period 2026-03
  cellar report ttb --period 2026-03 --line 29 --class table
  cellar report ttb --period 2026-Q1 --xlsx q1.xlsx`,
	}
	flags.addTo(cmd)
	cmd.Flags().IntVar((*int)(&chosen.Line), "line", 0, "list the entries behind the line with this `NUMBER`")
	cmd.Flags().StringVar(&chosen.Class, "class", "", "list the entries behind the column of this tax `CLASS`")
	cmd.Flags().BoolVar(&entries, "entries", false, "list the entries behind every figure")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		entries = entries || chosen != (report.Cell{})
		switch {
		case cmd.Flags().Changed("line") && chosen.Line.Title() == "":
			return usagef("--line %d is not on the worksheet, which has lines 1 to 25 and 29 to 32", chosen.Line)
		case entries && flags.xlsx != "":
			return usagef("a workbook has every figure and entry: leave out --line, --class and --entries, or use --csv")
		}
		return a.withReport(cmd, &flags, func(out render.Output, period *report.Period) error {
			chosen.Class = strings.ToLower(chosen.Class)
			if classes := period.Present.Rules.ColumnNames(); chosen.Class != "" && !slices.Contains(classes, chosen.Class) {
				return usagef("--class %.40q is not a column of the form; %s", chosen.Class, suggest.Hint(chosen.Class, classes))
			}
			w, err := period.TTB(flags.view())
			switch {
			case err != nil:
				return err
			case entries:
				return out.TTBEntries(w, chosen)
			}
			return a.deliver(&flags, render.TTBNotes(w), func() error { return out.TTB(w) }, func(to io.Writer) error { return render.TTBWorkbook(to, w) })
		})
	}
	return cmd
}

func (a *app) registerCommand() *cobra.Command {
	var flags reportFlags
	cmd := &cobra.Command{
		Use:   "register",
		Short: "Write out the EU inward and outward register",
		Long: `Write out all wine that came in or went out, with an account for each product
category, origin and variety, in litres at 20 °C.

A closed period is shown as it was filed, with what has amended it since.`,
		Example: `  cellar report register --period 2026-03
  cellar report register --period 2025-08..2026-07 --xlsx register.xlsx`,
	}
	flags.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withReport(cmd, &flags, func(out render.Output, period *report.Period) error {
			w, err := period.Register(flags.view())
			if err != nil {
				return err
			}
			return a.deliver(&flags, render.RegisterNotes(w), func() error { return out.Register(w) }, func(to io.Writer) error { return render.RegisterWorkbook(to, w) })
		})
	}
	return cmd
}
