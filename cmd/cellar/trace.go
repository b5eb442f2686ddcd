package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/query/lineage"
	"github.com/cellarledger/cellarledger/internal/render"
)

type traceFlags struct {
	formatFlags
	forwards, backwards, steps bool
}

func (a *app) traceCommand() *cobra.Command {
	var flags traceFlags
	cmd := &cobra.Command{
		Use:   "trace [LOT | ATTRIBUTE=VALUE...]",
		Short: "Show where some wine went, or where it came from",
		Long: `Follow wine through every blend, topping, split and relabel. Both ends of a trace
add up to the same litres.

             forwards                           backwards
  LOT        what came in as that lot*          what is held or has left under its name
  NAME=VALUE the same, for each such lot*       the same, for each such lot
  --vessel   all that has been in it            what it holds*
  --event    what it drew (a receipt*)          what it delivered (any other event*)

The star marks the direction that is taken unless a flag gives one.`,
		Example: `  cellar trace variety=Grenache vintage=2025
  cellar trace GRE-25 --as-of 2026-03-31 --steps
  cellar trace --event 412
  cellar trace --vessel T12 --forwards --from 2026-03-02`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags.addTo(cmd)
	addLineageScope(cmd)
	cmd.Flags().String("lot", "", "trace this `LOT`, even if its name has an = in it")
	cmd.Flags().String("vessel", "", "trace the wine of this `VESSEL`")
	cmd.Flags().String("event", "", "trace the wine of the event with this `SEQ`, such as a bottling")
	cmd.Flags().String("from", "", "with --vessel and --forwards, only wine that was in it from this `DATE` or time on")
	cmd.Flags().BoolVar(&flags.forwards, "forwards", false, "show where the wine went")
	cmd.Flags().BoolVar(&flags.backwards, "backwards", false, "show where the wine came from")
	cmd.Flags().BoolVar(&flags.steps, "steps", false, "print each movement on the way, instead of the two ends")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("vessel", a.completeVessel)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(cmd, args); err != nil {
			return err
		}
		return a.withLineage(cmd, func(l lineageSite) error {
			wine, err := l.tracedWine(cmd, args)
			if err != nil {
				return err
			}
			wine.Scope, wine.Flows = l.scope, flags.steps
			wine.Backwards = flags.backwards || wine.Backwards && !flags.forwards
			trace, err := l.index.Trace(cmd.Context(), wine.Question)
			if _, refused := errors.AsType[lineage.QuestionError](err); refused {
				return usageError{err}
			} else if err != nil {
				return err
			}
			return a.printTrace(a.output(l.site, flags.format()), wine, trace)
		})
	}
	return cmd
}

// check finds the mistakes that need no ledger.
func (f *traceFlags) check(cmd *cobra.Command, args []string) error {
	given, choices := cmd.Flags().Changed, min(len(args), 1)
	for _, flag := range []string{"lot", "vessel", "event"} {
		if given(flag) {
			choices++
		}
	}
	switch {
	case choices == 0:
		return usagef("say which wine to trace: a lot, an attribute such as variety=Grenache, --vessel or --event")
	case choices > 1:
		return usagef("trace one wine at a time: a lot, some attributes, --vessel or --event")
	case f.forwards && f.backwards:
		return usagef("--forwards and --backwards do not go together: choose one")
	case given("from") && (!given("vessel") || !f.forwards):
		return usagef("--from needs --vessel and --forwards; --as-of ends any trace at a time")
	}
	return nil
}

func (a *app) printTrace(out render.Output, wine tracedWine, trace lineage.Trace) error {
	switch {
	case trace.Volume == 0 && wine.VesselID != "":
		a.say("There is nothing to trace: %s has no wine at that time.", wine.name)
	case trace.Volume == 0 && wine.Backwards:
		a.say("There is nothing to trace: no wine is held, or was bottled or dispatched, as %s. Try --forwards.", wine.name)
	case trace.Volume == 0:
		a.say("There is nothing to trace: no wine had come in as %s. For a blend, try --backwards.", wine.name)
	case trace.MadeHere:
		a.say("%s was neither received nor opening stock, so the trace begins where wine got that name. --backwards shows what it is made of.", wine.name)
	}
	if out.Format == render.Table && trace.Volume > 0 {
		way := "went"
		if wine.Backwards {
			way = "came from"
		}
		fmt.Fprintf(out.To, "Where the wine of %s %s, in litres at 20 °C\n\n", render.Text(wine.name), way)
	}
	if wine.Flows {
		return out.Flows(trace.Flows)
	}
	return out.Trace(trace)
}
