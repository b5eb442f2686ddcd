package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/ledger"
)

// tools are those of one user.
type tools struct {
	server *sdk.Server
	site   *query.Site
	user   auth.User
}

func (t tools) addAll() {
	add(t, &sdk.Tool{Name: "balance", Title: "Balance", Description: "What a vessel or the whole cellar holds, now or at any past time. " +
		"Use it also to find a vessel's name."}, t.site.Balances)
	add(t, &sdk.Tool{Name: "history", Title: "History of a vessel", Description: "Why a vessel holds what it does: its events, the latest first, " +
		"each with seq, time, operator, reason and the balance after it. Start here when a vessel is short or over: " +
		"unexplained has the gaps that nobody has accounted for, in the whole period."}, t.site.History)
	add(t, &sdk.Tool{Name: "event", Title: "Evidence for an event", Description: "One event in full: its postings, the rows of the cellar app " +
		"or of a count, the temperature used, and who proposed and approved it."}, t.site.Event)
	add(t, &sdk.Tool{Name: "composition", Title: "Composition", Description: "What a vessel's wine is made of, by the lots that it came into " +
		"the cellar as, through every blend and topping; and what its label may claim. Shares are from 0 to 1."}, t.site.Composition)
	add(t, &sdk.Tool{Name: "trace", Title: "Trace", Description: "Where some wine went, or where it came from, as for a recall. " +
		"Give one of lot, attributes, vessel and seq."}, t.site.Trace)
	add(t, &sdk.Tool{Name: "losses", Title: "Losses", Description: "Where wine was lost in a period: each step from the opening stock to " +
		"the closing one, with the largest events behind each loss, and any legal ceilings."}, t.site.Losses)
	add(t, &sdk.Tool{Name: "proposals", Title: "Proposals", Description: "What became of your proposals: pending, approved (with the seqs " +
		"that were booked) or rejected (with the person's note). With everyone, the whole review queue."}, t.proposals)
	if t.user.Role.Covers(auth.Agent) {
		add(t, &sdk.Tool{
			Name: "propose_movement", Title: "Propose a movement",
			Description: "Draft a movement that the ledger lacks. It changes no volume: it waits until a person approves it, which you cannot do. " +
				"The answer says what approval would do. The same call twice in a day makes one proposal. The kinds are " +
				strings.Join(proposal.Kinds(), ", ") + "; also adjust, which gives the adjust in explains a reason, and reversal.",
			Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
		}, t.propose)
	}
}

// author is always an agent. One that has a person's token is told apart from that
// person, who can then decide on what it proposes.
func (t tools) author() review.Author {
	if t.user.Role == auth.Approver {
		return review.Author{Name: t.user.Name + " (through MCP)", Agent: true}
	}
	return review.Author{Name: t.user.Name, Agent: true}
}

type movement struct {
	Kind      ledger.Kind   `json:"kind" jsonschema:"What was done, such as transfer, top, rack or loss"`
	From      string        `json:"from,omitempty" jsonschema:"The exact name or id of the vessel that the wine left"`
	To        string        `json:"to,omitempty" jsonschema:"The exact name or id of the vessel that the wine went to"`
	Litres    ledger.Volume `json:"litres,omitempty" jsonschema:"Litres at 20 °C, with at most three decimals. Without it: all of the adjust that it explains"`
	Rationale string        `json:"rationale" jsonschema:"How you know, for the person who decides: name the work order or the events"`
	At        string        `json:"at,omitempty" jsonschema:"When the work was done: a time, a date or now. Without it: before the dip that it explains, or else now"`
	Explains  []int64       `json:"explains,omitempty" jsonschema:"The seq of the adjust whose place it takes, at most one for each vessel. Without it and at: a vessel's last change, if that is an unexplained gap which covers it"`
	Loss      ledger.Volume `json:"loss,omitempty" jsonschema:"Litres that left on top of those, and did not arrive"`
	Reason    string        `json:"reason,omitempty" jsonschema:"A few words for the event itself. Without it: the rationale"`
	Operator  string        `json:"operator,omitempty" jsonschema:"Who did the work, if you know"`
	Lot       string        `json:"lot,omitempty" jsonschema:"The lot of wine that is received into an empty vessel"`
	Reverses  int64         `json:"reverses,omitempty" jsonschema:"For a reversal, the seq of the event to undo"`
	Again     bool          `json:"again,omitempty" jsonschema:"It is further work, though the ledger has a like movement"`
	DryRun    bool          `json:"dry_run,omitempty" jsonschema:"Only say what it would do, and propose nothing"`
}

func (t tools) propose(ctx context.Context, m movement) (query.Proposal, error) {
	if strings.TrimSpace(m.Rationale) == "" {
		return query.Proposal{}, review.Mistake("give a rationale: say how you know")
	}
	return t.site.Propose(ctx, review.Ask{
		Kind: m.Kind, From: m.From, To: m.To, Lot: m.Lot, Litres: m.Litres, Loss: m.Loss, At: m.At,
		Explains: m.Explains, Reverses: m.Reverses, Reason: m.Reason, Rationale: m.Rationale, Operator: m.Operator, Again: m.Again,
	}, t.author(), m.DryRun)
}

type proposalsQuestion struct {
	ID       string `json:"id,omitempty" jsonschema:"Only the proposal with this id"`
	Status   string `json:"status,omitempty" jsonschema:"pending, approved, rejected or all. Without it: all of your own, or everyone's that are pending"`
	Everyone bool   `json:"everyone,omitempty" jsonschema:"Also those of other agents, of people and of the bridge"`
	query.Paging
}

func (t tools) proposals(ctx context.Context, q proposalsQuestion) (query.Proposals, error) {
	if q.ID != "" {
		p, err := t.site.Proposal(ctx, query.ProposalQuestion{ID: q.ID})
		return query.Proposals{Stamp: query.Stamp{LedgerSeq: t.site.Store.Head().Seq}, Proposals: []query.Proposal{p}, Page: query.Page{Count: 1}}, err
	}
	asked := query.ProposalsQuestion{Status: q.Status, Paging: q.Paging}
	if !q.Everyone {
		asked.Proposer, asked.Status = t.author().Name, cmp.Or(q.Status, string(query.All))
	}
	return t.site.Proposals(ctx, asked)
}
