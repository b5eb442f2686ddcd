package main

import (
	"fmt"
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/units"
)

// unitFlag is --unit, which stands in for display_unit.
type unitFlag struct {
	chosen units.Display
	given  bool
}

func (f *unitFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "unit", "show volumes in this `UNIT`: L, hL or gal (US gallons) (default: display_unit)")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("unit", cobra.FixedCompletions([]cobra.Completion{"L", "hL", "gal"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *unitFlag) Set(text string) (err error) {
	if f.chosen, err = units.ParseDisplay(text); err != nil {
		return fmt.Errorf("%.40q %w", text, err)
	}
	f.given = true
	return nil
}

func (*unitFlag) String() string { return "" }

func (*unitFlag) Type() string { return "unit" }
