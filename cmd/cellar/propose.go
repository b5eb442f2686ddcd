package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

func (a *app) proposeCommand() *cobra.Command {
	var flags askFlags
	cmd := &cobra.Command{
		Use:   "propose",
		Short: "Draft a correction for someone to approve",
		Long: `Draft a correction: a movement that the app does not have, a reason for an adjust,
or a reversal. It changes no volume until a person approves it.

A movement that is dated before a dip takes that dip's adjust's place. Without --at
it is dated now, unless the last thing in one of its vessels is an unexplained gap
that covers it: then it explains that.`,
		Example: `  cellar propose --kind top --from T12 --to B-17 --litres 40 --rationale "work order 4417"
  cellar propose --explains 14 --reason evaporation
  cellar propose --reverses 9 --rationale "entered twice"`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags.addMovement(cmd)
	cmd.Flags().StringVar(&flags.Rationale, "rationale", "", "how you know, as `TEXT` for who approves")
	cmd.Flags().Int64SliceVar(&flags.Explains, "explains", nil, "the `SEQ` of an adjust whose place it takes")
	cmd.Flags().Lookup("explains").DefValue = ""
	cmd.Flags().BoolVar(&flags.Again, "again", false, "it is further work, though the ledger has a like movement")
	cmd.Flags().Int64Var(&flags.Reverses, "reverses", 0, "the `SEQ` of an event to undo")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withLedger(cmd.Context(), errNoEvents, func(s *query.Site) error {
			r, err := s.Desk.Propose(cmd.Context(), flags.Ask, review.Author{Name: flags.by}, flags.dryRun)
			if err != nil {
				return err
			}
			if err := a.printReceipts(s.Site, flags.format(), []proposal.Receipt{r}, nil); err != nil || r.Status != proposal.Pending {
				return err
			}
			if flags.dryRun {
				a.say("Nothing was proposed.")
			} else {
				a.say("Nothing has moved yet. `cellar approve %.8s --by NAME` books it.", r.ID)
			}
			return nil
		})
	}
	return cmd
}

// askFlags describe a correction.
type askFlags struct {
	review.Ask
	signFlags
	dryRun bool
}

func (f *askFlags) addTo(cmd *cobra.Command) {
	f.signFlags.addTo(cmd)
	cmd.Flags().StringVar(&f.Reason, "reason", "", "what happened, as `TEXT` for the event")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what it would do, and change nothing")
}

func (f *askFlags) addMovement(cmd *cobra.Command) {
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.Kind), "kind", "", "the `KIND` of movement: "+strings.Join(ledger.Movements(), ", "))
	flags.StringVar(&f.From, "from", "", "the `VESSEL` that the wine left")
	flags.StringVar(&f.To, "to", "", "the `VESSEL` that the wine went to")
	flags.StringVar(&f.Lot, "lot", "", "the `LOT` of wine that is received into an empty vessel")
	flags.Var(litresFlag{&f.Litres}, "litres", "how many `LITRES` at 20 °C (default: all of the adjust that it explains)")
	flags.Var(litresFlag{&f.Loss}, "loss", "`LITRES` that left on top of those, and did not arrive")
	flags.StringVar(&f.At, "at", "", "the `TIME` of the work, a date, or now")
	flags.StringVar(&f.Operator, "operator", "", "the `NAME` of who did the work")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(ledger.Movements(), cobra.ShellCompDirectiveNoFileComp))
}

// litresFlag is a volume above zero.
type litresFlag struct{ *ledger.Volume }

func (f litresFlag) Type() string { return "litres" }

func (f litresFlag) String() string {
	if f.Volume == nil || *f.Volume == 0 {
		return ""
	}
	return f.Volume.String()
}

func (f litresFlag) Set(text string) (err error) {
	if *f.Volume, err = ledger.ParseLitres(text); err == nil && *f.Volume <= 0 {
		return mistake.Wrong("give litres above zero")
	}
	return err
}
