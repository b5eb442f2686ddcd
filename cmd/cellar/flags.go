package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/render"
)

// arguments allows from least to most arguments, which the command's Use names.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s is missing", strings.Fields(cmd.Use)[len(args)+1])
		case len(args) > most && most > 0:
			return fmt.Errorf("%q is one argument too many: put quotes around a name or time with a space in it", args[most])
		case len(args) > most:
			return fmt.Errorf("%s takes no argument, and was given %q", cmd.Name(), args[0])
		}
		return nil
	}
}

// formatFlags are --json and --csv.
type formatFlags struct{ json, csv bool }

func (f *formatFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a JSON object a line")
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.json && f.csv {
			return mistake.Wrong("--json and --csv do not go together: choose one")
		}
		return nil
	}
}

func (f *formatFlags) format() render.Format {
	switch {
	case f.json:
		return render.JSON
	case f.csv:
		return render.CSV
	}
	return render.Table
}

func parseSeq(text string) (int64, error) {
	seq, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil || seq < 1 {
		return 0, mistake.Wrong("%.60q is not the seq of an event: give a number from 1, as `cellar events` lists them", text)
	}
	return seq, nil
}

// timeFlag reads a flag that ends a period, and returns nil if it was not given.
func timeFlag(cmd *cobra.Command, name string, zone *time.Location) (*time.Time, error) {
	flag := cmd.Flags().Lookup(name)
	if !flag.Changed {
		return nil, nil
	}
	moment, err := dates.Last(flag.Value.String(), zone)
	if err != nil {
		return nil, mistake.Wrong("--%s %.60q %w", name, flag.Value, err)
	}
	return &moment, nil
}
