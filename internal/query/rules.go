package query

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query/rules"
	"github.com/cellarledger/cellarledger/internal/render"
)

var _ = declare(About{
	Command: "rules", Route: "/rules", Tool: "rules",
	Summary: "Offer rules for the changes that people keep explaining in one way",
	Help: `Offer rules for cellar.yaml, where people have explained the same kind of change in
the same way three times or more. Each is ready to paste, and comes with what it
would have done to the past. Nothing changes until you add one and restart the
bridge, and then only for changes that are yet to come.`,
	Use: "Rules for cellar.yaml that people's explanations suggest, each with the past changes that it would have caught. Only a person can add one.",
}, (*Site).Rules, rows)

// RuleParams choose a page of the offers.
type RuleParams struct{ Paging }

// Rules are those on offer, the best founded first.
type Rules struct {
	Offers []rules.Offer
	// Listed says that cellar.yaml has rules already.
	Listed bool
}

// Rules learns from the approvals among the latest events.
func (s *Site) Rules(ctx context.Context, _ RuleParams) (Rules, error) {
	offers, err := rules.Find(ctx, s.Site, s.Store)
	return Rules{offers, len(s.Config.Mapping.Rules) > 0}, err
}

// Print implements [Answer]. For people it prints YAML, with the figures as comments.
func (a Rules) Print(_ context.Context, p Printer) error {
	if len(a.Offers) == 0 {
		p.Say("There is no rule to offer. One comes up when people have explained like changes in one way three times, and in no other.")
	}
	if p.Format != render.Table {
		return a.printRows(p)
	}
	if len(a.Offers) == 0 {
		return nil
	}
	var text strings.Builder
	if a.Listed {
		p.Say("Paste those that you want at the end of `rules` in cellar.yaml, and restart the bridge. What is booked stays as it is.")
	} else {
		p.Say("Paste those that you want into cellar.yaml, and restart the bridge. What is booked stays as it is.")
		text.WriteString("rules:\n")
	}
	for _, o := range a.Offers {
		fmt.Fprintf(&text, "  # It would have caught %s (%s). Explained this way: %s. Otherwise: %s. Not at all: %s.\n  %s\n",
			show.Count(o.Caught.Changes, "change"), p.Unit.Brief(o.Caught.Volume), sumText(o.Same, p.Unit), sumText(o.Otherwise, p.Unit), sumText(o.Unexplained, p.Unit), o.YAML)
	}
	_, err := io.WriteString(p.To, text.String())
	return err
}

func sumText(s rules.Sum, unit units.Display) string {
	if s.Changes == 0 {
		return "none"
	}
	return fmt.Sprintf("%d (%s)", s.Changes, unit.Brief(s.Volume))
}

func (a Rules) printRows(p Printer) error {
	columns := []string{
		"name", "when", "kind", "reason", "yaml", "changes", "litres_20c",
		"same", "same_litres_20c", "otherwise", "otherwise_litres_20c", "unexplained", "unexplained_litres_20c",
	}
	var lines [][]any
	for _, o := range a.Offers {
		line := []any{o.Name, o.When, string(o.Kind), o.Reason, o.YAML}
		for _, sum := range []rules.Sum{o.Caught, o.Same, o.Otherwise, o.Unexplained} {
			line = append(line, int64(sum.Changes), sum.Volume)
		}
		lines = append(lines, line)
	}
	return p.Rows(columns, lines)
}
