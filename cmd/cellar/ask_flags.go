package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// askFlags describe a correction.
type askFlags struct {
	review.Ask
	signFlags
	dryRun     bool
	from, to   []string
	newLot     string
	alcohol    float64
	attributes map[string]string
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
	flags.StringArrayVar(&f.from, "from", nil, "the `VESSEL` that the wine left; give it again for several, each perhaps as VESSEL=LITRES")
	flags.StringArrayVar(&f.to, "to", nil, "the `VESSEL` that the wine went to; likewise")
	flags.StringVar(&f.FromGroup, "from-group", "", "the `GROUP` of vessels that the wine left")
	flags.StringVar(&f.ToGroup, "to-group", "", "the `GROUP` of vessels that it went to")
	flags.StringVar(&f.newLot, "new-lot", "", "the `NAME` of a lot that is received for the first time")
	flags.Float64Var(&f.alcohol, "alcohol", 0, "the new lot's alcohol, in `PERCENT` by volume")
	flags.StringToStringVar(&f.attributes, "attribute", nil, "a fact about the new lot, as `NAME=VALUE`, such as variety=Syrah")
	flags.StringVar(&f.Lot, "lot", "", "the `LOT` of wine that is received into an empty vessel")
	flags.Var(litresFlag{&f.Litres}, "litres", "how many `LITRES` at 20 °C; or with a unit, as \"10 gal\"; or all, which empties the vessel (default: all of the adjust that it explains)")
	flags.Var(litresFlag{&f.Loss}, "loss", "`LITRES` that left on top of those, and did not arrive")
	flags.StringVar(&f.At, "at", "", "the `TIME` of the work, a date, or now")
	flags.StringVar(&f.Operator, "operator", "", "the `NAME` of who did the work")
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(ledger.Movements(), cobra.ShellCompDirectiveNoFileComp))
}

// gather puts into the ask what takes several flags.
func (f *askFlags) gather() error {
	f.From, f.Sources = readShares(f.from)
	f.To, f.Destinations = readShares(f.to)
	if f.newLot == "" && (f.alcohol != 0 || len(f.attributes) > 0) {
		return mistake.Wrong("--alcohol and --attribute describe a new lot: give its name with --new-lot")
	}
	if f.newLot != "" {
		f.NewLot = &proposal.NewLot{Name: f.newLot, Attributes: f.attributes}
	}
	if f.alcohol != 0 {
		f.NewLot.Alcohol = &f.alcohol
	}
	return nil
}

// readShares returns a lone vessel's name, or else several vessels with any litres that follow them.
func readShares(typed []string) (lone string, shares []review.Share) {
	for _, text := range typed {
		share := review.Share{Vessel: text}
		if at := strings.LastIndexByte(text, '='); at > 0 {
			if litres, err := units.Litres.ParseTyped(text[at+1:]); err == nil && litres != 0 {
				share = review.Share{Vessel: text[:at], Litres: litres}
			}
		}
		shares = append(shares, share)
	}
	if len(shares) == 1 && shares[0].Litres == 0 {
		return shares[0].Vessel, nil
	}
	return "", shares
}

// litresFlag is a volume above zero.
type litresFlag struct{ *units.Typed }

func (f litresFlag) Type() string { return "litres" }

func (f litresFlag) String() string {
	if f.Typed == nil || *f.Typed == 0 {
		return ""
	}
	return f.Volume().String()
}

func (f litresFlag) Set(text string) (err error) {
	if *f.Typed, err = units.Litres.ParseTyped(text); err == nil && *f.Typed <= 0 {
		return mistake.Wrong("give a volume above zero")
	}
	return err
}
