package mcp

import (
	"cmp"
	"context"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

// author is always an agent. One that has a person's token is told apart from that
// person, who can then decide on what it proposes.
func (t tools) author() review.Author {
	if t.user.Role == auth.Approver {
		return review.Author{Name: t.user.Name + " (through MCP)", Agent: true}
	}
	return review.Author{Name: t.user.Name, Agent: true}
}

type movement struct {
	review.Line
	Lost      units.Typed `json:"loss,omitempty" jsonschema:"The same as loss_litres"`
	Rationale string      `json:"rationale" jsonschema:"How you know, for the person who decides: name the work order or the events"`
	Reverses  int64       `json:"reverses,omitempty" jsonschema:"For a reversal, the seq of the event to undo"`
	DryRun    bool        `json:"dry_run,omitempty" jsonschema:"Only say what it would do, and propose nothing"`
}

func (t tools) propose(ctx context.Context, m movement) (query.Proposal, error) {
	m.Loss = cmp.Or(m.Loss, m.Lost)
	return t.ask(ctx, review.Ask{Line: m.Line, Reverses: m.Reverses, Rationale: m.Rationale}, m.DryRun)
}

type workOrder struct {
	Lines     []review.Line `json:"lines" jsonschema:"The movements, in the order in which they were done"`
	Rationale string        `json:"rationale" jsonschema:"How you know, for the person who decides: name the work order"`
	At        string        `json:"at,omitempty" jsonschema:"When the work was done, for each line that does not say: a time, a date or now"`
	Operator  string        `json:"operator,omitempty" jsonschema:"Who did the work, for each line that does not say"`
	DryRun    bool          `json:"dry_run,omitempty" jsonschema:"Only say what it would do, and propose nothing"`
}

func (t tools) proposeOrder(ctx context.Context, o workOrder) (query.Proposal, error) {
	if len(o.Lines) == 0 {
		return query.Proposal{}, mistake.Wrong("give at least one line")
	}
	return t.ask(ctx, review.Ask{Lines: o.Lines, Rationale: o.Rationale, Line: review.Line{At: o.At, Operator: o.Operator}}, o.DryRun)
}

func (t tools) ask(ctx context.Context, a review.Ask, dryRun bool) (query.Proposal, error) {
	if strings.TrimSpace(a.Rationale) == "" {
		return query.Proposal{}, mistake.Wrong("give a rationale: say how you know")
	}
	return t.site.Propose(ctx, a, t.author(), dryRun)
}

type withdrawal struct {
	ID   string `json:"id" jsonschema:"The proposal's id"`
	Note string `json:"note,omitempty" jsonschema:"Why"`
}

func (t tools) withdraw(ctx context.Context, w withdrawal) (query.Proposal, error) {
	receipts, err := t.site.Desk.Decide(ctx, proposal.Withdrawn, []string{w.ID}, t.author().Name, w.Note)
	if err != nil {
		return query.Proposal{}, err
	} else if refusal := receipts[0].Refusal; refusal != "" {
		return query.Proposal{}, mistake.Wrong("%s", refusal)
	}
	return t.site.Receipt(receipts[0]), nil
}
