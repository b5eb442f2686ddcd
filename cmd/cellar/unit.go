package main

import (
	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/units"
)

// unitFlag is --unit, and litres unless that is given.
type unitFlag struct{ Unit units.Display }

func (f *unitFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(f, "unit", "show volumes in this `UNIT`: L, hL or gal (US gallons)")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("unit", cobra.FixedCompletions([]cobra.Completion{"L", "hL", "gal"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *unitFlag) Set(text string) (err error) {
	f.Unit, err = units.ParseDisplay(text)
	return err
}

func (f *unitFlag) String() string { return f.Unit.String() }

func (*unitFlag) Type() string { return "unit" }
