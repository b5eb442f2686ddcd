package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

func (a *app) openingCommand() *cobra.Command {
	l := &loader{app: a, purpose: proposal.Opening}
	cmd := l.command(&cobra.Command{
		Use:   "opening FILE",
		Short: "Book opening balances from a CSV or xlsx file",
		Long: `Book an opening balance for each vessel in a CSV or xlsx file. It needs the columns
vessel and litres, and may have lot, temperature, unit and facts about the lots.
Several rows for a vessel are its composition. All of the file is booked or none,
and the same file books once. Until the cutover is signed, a corrected file takes
the place of the one before.

With a source, the count outranks the app. Start capture, count, and then load the
count with the time at which it was taken. Movements since then stay as they are.`,
		Example: `  cellar opening stock.xlsx --at 2026-07-31 --dry-run
  cellar opening stock.csv --at "2026-07-31 17:00" --decimal comma
  cellar opening barrels.csv --add`,
	})
	cmd.Flags().Lookup("at").Usage += " (default: that of the file before, else opening_at, else now)"
	cmd.Flags().BoolVar(&l.add, "add", false, "keep the vessels of earlier files that this one leaves out")
	cmd.Flags().BoolVar(&l.replace, "replace", false, "take back the file before, though this one has none of its vessels")
	return cmd
}
