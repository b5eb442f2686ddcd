package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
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
	for _, q := range query.All {
		if q.Tool != "" {
			t.addQuestion(q)
		}
	}
	add(t, &sdk.Tool{Name: "proposals", Title: "Proposals", Description: "What became of your proposals: pending, approved (with the seqs " +
		"that were booked) or rejected (with the person's note). With everyone, the whole review queue.", Annotations: readOnly}, t.proposals)
	if t.user.Role.Covers(auth.Agent) {
		add(t, &sdk.Tool{
			Name: "propose_movement", Title: "Propose a movement",
			Description: "Draft a movement that the ledger lacks. It changes no volume: it waits until a person approves it, which you cannot do. " +
				"The answer says what approval would do. The same call twice in a day makes one proposal. The kinds are " +
				strings.Join(ledger.Movements(), ", ") + "; also adjust, which gives the adjust in explains a reason, and reversal.",
			Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true, OpenWorldHint: new(false)},
		}, t.propose)
	}
}

// addQuestion makes the tool of a declared question, which checks its arguments itself.
func (t tools) addQuestion(q *query.Question) {
	properties, required, numbers := map[string]any{}, []string{}, map[string]bool{}
	for _, p := range q.Served() {
		schema := p.Schema()
		properties[p.Name], numbers[p.Name] = schema, schema["type"] == "integer"
		if p.Required {
			required = append(required, p.Name)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	tool := &sdk.Tool{Name: q.Tool, Title: q.Summary, Description: q.Use, InputSchema: schema, Annotations: readOnly}
	t.server.AddTool(tool, func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var arguments map[string]any
		if len(call.Params.Arguments) > 0 && json.Unmarshal(call.Params.Arguments, &arguments) != nil {
			return t.result(nil, mistake.Wrong("give the arguments as an object")), nil
		}
		return t.result(q.Reply(ctx, t.site, texts(arguments, numbers))), nil
	})
}

// texts spells a tool's arguments. Models give null, or 0 for a number, where they mean to leave one out.
func texts(arguments map[string]any, numbers map[string]bool) url.Values {
	values := url.Values{}
	for name, argument := range arguments {
		values[name] = nil // The name is checked even so.
		switch argument := argument.(type) {
		case nil:
		case float64:
			if argument != 0 || !numbers[name] {
				values.Set(name, strconv.FormatFloat(argument, 'f', -1, 64))
			}
		case []any:
			for _, item := range argument {
				values.Add(name, fmt.Sprint(item))
			}
		default:
			values.Set(name, fmt.Sprint(argument))
		}
	}
	return values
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
		return query.Proposal{}, mistake.Wrong("give a rationale: say how you know")
	}
	return t.site.Propose(ctx, review.Ask{
		Kind: m.Kind, From: m.From, To: m.To, Lot: m.Lot, Litres: m.Litres, Loss: m.Loss, At: m.At,
		Explains: m.Explains, Reverses: m.Reverses, Reason: m.Reason, Rationale: m.Rationale, Operator: m.Operator, Again: m.Again,
	}, t.author(), m.DryRun)
}

type proposalsQuestion struct {
	ID       string `json:"id,omitempty" jsonschema:"Only the proposal with this id"`
	Status   string `json:"status,omitempty" jsonschema:"pending, approved, rejected or all. Without it: all of your own, or everyone's that are pending"`
	Kind     string `json:"kind,omitempty" jsonschema:"With everyone, only those that wait and are of this kind, such as typo"`
	Everyone bool   `json:"everyone,omitempty" jsonschema:"Also those of other agents, of people and of the bridge"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Lines a page: 20 unless given, at most 100"`
	Cursor   string `json:"cursor,omitempty" jsonschema:"next_cursor of the page before"`
}

func (t tools) proposals(ctx context.Context, q proposalsQuestion) (query.ProposalsReply, error) {
	asked := query.ProposalsParams{Status: q.Status, Kind: q.Kind, Paging: query.Paging{Limit: q.Limit, Cursor: q.Cursor}}
	if !q.Everyone {
		asked.Proposer, asked.Status = t.author().Name, cmp.Or(q.Status, string(query.AnyStatus))
	}
	var found query.Proposals
	var err error
	if q.ID != "" {
		found, err = t.site.Proposal(ctx, q.ID)
	} else {
		found, err = t.site.Proposals(ctx, asked)
	}
	if err != nil {
		return query.ProposalsReply{}, err
	}
	return query.ReplyProposals(ctx, t.site, asked, found)
}
