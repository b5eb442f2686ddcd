package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

func (a *app) countCommand() *cobra.Command {
	l := &loader{app: a, purpose: proposal.StockTake}
	return l.command(&cobra.Command{
		Use:   "count FILE --at DATE",
		Short: "Book a stock-take, and say what to type into the app",
		Long: `Book a stock-take from a CSV or xlsx file, with the columns vessel and litres. Each
vessel gets a reading against the book of that moment, however late it is entered,
and an adjust for any gap. A note in its row is the reason. Vessels that the file
leaves out stay as they are.

With --chart, the file may have dip heights. The chart has the columns vessel,
height and litres, and may name a class of vessels in place of one.`,
		Example: `  cellar count march.xlsx --at 2026-03-31 --dry-run
  cellar count dips.csv --at "2026-03-31 07:30" --chart charts.csv`,
	})
}
