package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/suggest"
)

// stretch is the time that losses and habits are about. Each bound may be nil.
type stretch struct{ from, asOf, knownAt *time.Time }

func addStretchFlags(cmd *cobra.Command) {
	cmd.Flags().String("period", "", "count events of this `PERIOD`: 2026, 2026-Q1, 2026-03, 2026-W10 or 2025-08..2026-07")
	cmd.Flags().String("from", "", "count events that happened from the start of this `DATE`, or from this time")
	cmd.Flags().String("as-of", "", "count events that happened up to the end of this `DATE`, or up to this time")
	cmd.Flags().String("known-at", "", "count events that were recorded up to this `DATE` or time")
}

func readStretch(cmd *cobra.Command, zone *time.Location) (s stretch, err error) {
	if s.knownAt, err = timeFlag(cmd, "known-at", zone); err != nil {
		return s, err
	}
	if s.asOf, err = timeFlag(cmd, "as-of", zone); err != nil {
		return s, err
	}
	period, from := cmd.Flags().Lookup("period"), cmd.Flags().Lookup("from")
	switch {
	case period.Changed && (from.Changed || s.asOf != nil):
		return s, usagef("--period does not go with --from or --as-of: give the period, or its ends")
	case period.Changed:
		span, err := dates.Period(period.Value.String(), zone)
		if err != nil {
			return s, usagef("--period %.60q %w", period.Value, err)
		}
		s.from, s.asOf = &span.From, new(span.Last())
	case from.Changed:
		first, err := dates.First(from.Value.String(), zone)
		if err != nil {
			return s, usagef("--from %.60q %w", from.Value, err)
		}
		s.from = &first
		if s.asOf != nil && s.asOf.Before(first) {
			return s, usagef("--from is after --as-of: give the earlier date to --from")
		}
	}
	return s, nil
}

// groupingFlag is a --by that takes one of a few words.
type groupingFlag[T ~string] struct {
	value T
	words []string
}

func addGroupingFlag[T ~string](cmd *cobra.Command, ways ...T) *groupingFlag[T] {
	f := &groupingFlag[T]{}
	for _, way := range ways {
		f.words = append(f.words, string(way))
	}
	cmd.Flags().Var(f, "by", "show a line for each `THING`: "+strings.Join(f.words, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(f.words, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *groupingFlag[T]) Set(text string) error {
	text = strings.ToLower(text)
	if !slices.Contains(f.words, text) {
		return usagef("%s", suggest.Hint(text, f.words))
	}
	f.value = T(text)
	return nil
}

func (f *groupingFlag[T]) String() string { return string(f.value) }

func (*groupingFlag[T]) Type() string { return "string" }
