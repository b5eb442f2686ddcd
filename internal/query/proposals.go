package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

var _ = declare(About{
	Command: "review", Route: "/proposals", Schema: "Proposals",
	Summary: "List what a person should look at",
	Help: `List all that needs a person, the most litres first: the proposals of people, agents
and the bridge, each with what approving it would do, what the bridge could not make
sense of, and the largest unexplained adjusts that no proposal is about. Settle them
with approve, reject or explain. Without --all, --json and --csv leave the adjusts
out, and have the oldest first.`,
	Use:     "Proposals and findings, oldest first, and then decisions, the latest first. With all, everything that needs a person.",
	Choices: map[string][]string{"kind": TaskKinds()},
}, (*Site).Proposals, ReplyProposals)

var _ = declare(About{Route: "/proposals/{id}", Schema: "Proposal", Summary: "Show where one proposal stands"},
	func(s *Site, ctx context.Context, p proposalParams) (Proposals, error) { return s.Proposal(ctx, p.ID) },
	func(_ context.Context, s *Site, _ proposalParams, a Proposals) (Proposal, error) {
		return s.describe(a.all[0])
	})

// ProposalsParams choose from the review queue, and from what was decided.
type ProposalsParams struct {
	Status   string `json:"status,omitempty" flag:"-" help:"pending (the default), approved, rejected, withdrawn or all"`
	Proposer string `json:"proposer,omitempty" value:"NAME" help:"only those that were proposed under this name"`
	Kind     string `json:"kind,omitempty" value:"KIND" help:"only those that wait and are of this kind, such as typo or unexplained"`
	All      bool   `json:"all,omitempty" help:"also every unexplained adjust that no proposal is about, and the most litres first"`
	Paging
}

type proposalParams struct {
	ID string `json:"id" help:"a proposal's id, or its first four characters or more"`
}

// AnyStatus chooses proposals whether they wait or not.
const AnyStatus proposal.Status = "all"

// Proposals has those that wait, and then the latest decisions.
type Proposals struct {
	all   []listedProposal
	site  *Site
	asked ProposalsParams
}

// Proposals lists proposals: unless a status is given, those that wait.
func (s *Site) Proposals(ctx context.Context, p ProposalsParams) (a Proposals, err error) {
	status, err := oneOf("status", cmp.Or(p.Status, string(proposal.Pending)), proposal.Pending, proposal.Approved, proposal.Rejected, proposal.Withdrawn, AnyStatus)
	if err != nil {
		return a, err
	}
	kind, err := s.ProposalKind(p.Kind)
	if err != nil {
		return a, err
	} else if (kind != "" || p.All) && status != proposal.Pending {
		return a, mistake.Wrong("kind and all choose from what waits: leave them out, or else status")
	}
	p.All = p.All || kind == string(render.Unexplained)
	all, err := s.listProposals(ctx, p.All)
	return Proposals{slices.DeleteFunc(all, func(one listedProposal) bool {
		return status != AnyStatus && one.Status != status || kind != "" && string(one.task.Kind()) != kind ||
			p.Proposer != "" && !strings.EqualFold(one.Proposer, p.Proposer)
	}), s, p}, err
}

// ProposalKind returns the kind of task that was meant.
func (s *Site) ProposalKind(typed string) (string, error) {
	return oneOf(s.param("kind"), typed, TaskKinds()...)
}

// Proposal finds one by its id, or the beginning of that.
func (s *Site) Proposal(ctx context.Context, id string) (Proposals, error) {
	queue, err := s.Desk.Queue(ctx)
	if err != nil {
		return Proposals{}, err
	}
	p, decision, err := queue.Find(id)
	if err != nil {
		return Proposals{}, mistake.Missing("%w", err)
	} else if p != nil {
		return Proposals{all: []listedProposal{waiting(Task{Proposal: p})}, site: s}, nil
	}
	return Proposals{all: []listedProposal{{Decision: decision}}, site: s}, nil
}

// IDs returns the whole id of each.
func (a Proposals) IDs() (ids []string) {
	for _, p := range a.all {
		ids = append(ids, p.ID)
	}
	return ids
}

// adjustsPrinted is how many unexplained adjusts a table has, unless all are asked for.
const adjustsPrinted = 20

// Print implements [Answer], for what waits. A person is shown the whole queue, though a program has to ask for it.
func (a Proposals) Print(ctx context.Context, p Printer) (err error) {
	room := len(a.all)
	if p.Format == render.Table && !a.asked.All {
		room, a.asked.All = adjustsPrinted, true
		if a, err = a.site.Proposals(ctx, a.asked); err != nil {
			return err
		}
	}
	var tasks []render.Task
	for _, one := range a.all {
		if one.task.Proposal == nil {
			room--
		}
		if one.task.Proposal == nil && room < 0 {
			continue
		}
		task, err := a.site.Show(one.task)
		if err != nil {
			return err
		}
		tasks = append(tasks, task)
	}
	if len(tasks) == 0 {
		p.Say("There is nothing to review.")
	}
	return p.Review(tasks, len(a.all)-len(tasks))
}

// ReplyProposals gives a page of them, each with what approving it would do.
func ReplyProposals(_ context.Context, s *Site, p ProposalsParams, a Proposals) (ProposalsReply, error) {
	chosen, whole, err := page(s, p.Paging, a.all, func(i int) string { return a.all[i].ID })
	r := ProposalsReply{Stamp{LedgerSeq: s.Store.Head().Seq}, make([]Proposal, len(chosen)), whole}
	for i := 0; i < len(chosen) && err == nil; i++ {
		r.Proposals[i], err = s.describe(chosen[i])
	}
	return r, err
}

// ProposalsReply has those that wait, and then the latest decisions.
type ProposalsReply struct {
	Stamp
	Proposals []Proposal `json:"proposals"`
	Page
}

// listedProposal is a task that waits, or else only a decision.
type listedProposal struct {
	proposal.Decision
	task Task
}

// listProposals returns the whole queue, or else the proposals, oldest first, and the decisions.
func (s *Site) listProposals(ctx context.Context, whole bool) (all []listedProposal, err error) {
	if whole {
		queue, err := s.Queue(ctx)
		for _, task := range queue.Tasks {
			all = append(all, waiting(task))
		}
		return all, err
	}
	queue, err := s.Desk.Queue(ctx)
	if err != nil {
		return nil, err
	}
	decided := maps.Clone(queue.Decisions)
	for i := range queue.Proposals {
		all = append(all, waiting(Task{Proposal: &queue.Proposals[i]}))
		delete(decided, queue.Proposals[i].ID) // A finding can be raised again.
	}
	for _, d := range slices.SortedFunc(maps.Values(decided), func(a, b proposal.Decision) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	}) {
		all = append(all, listedProposal{Decision: d})
	}
	return all, nil
}

func waiting(t Task) listedProposal {
	listed := listedProposal{proposal.Decision{ID: t.ID(), Status: proposal.Pending}, t}
	if t.Proposal != nil {
		listed.Proposer, listed.Found = t.Proposal.Author, t.Proposal.Time
	}
	return listed
}

func (s *Site) describe(p listedProposal) (Proposal, error) {
	if p.Status != proposal.Pending {
		return s.Receipt(proposal.Receipt{Decision: p.Decision}), nil
	}
	item, err := s.Show(p.task)
	p.Found = item.Time
	a := s.Receipt(proposal.Receipt{Decision: p.Decision, Draft: item.Draft, Lines: item.Lines, Effects: item.Effects, Preview: item.Preview})
	a.Kind, a.Agent, a.VesselID, a.Vessel, a.Seq = string(item.Kind), item.Agent, item.VesselID, item.Vessel, item.Seq
	a.Message, a.Problem, a.Volume = s.note(item.Message), item.Problem, item.Volume
	return a, err
}
