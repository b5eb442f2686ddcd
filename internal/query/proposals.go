package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

// Proposal is one that waits or has been decided, or what became of a request about one.
type Proposal struct {
	proposal.Receipt
	// Summary says the rest in words.
	Summary string `json:"summary"`
	// These are known while it waits. Message is the rationale, or what was found.
	Kind     string `json:"kind,omitempty"`
	Agent    bool   `json:"agent,omitempty"`
	VesselID string `json:"vessel_id,omitempty"`
	Vessel   string `json:"vessel,omitempty"`
	Seq      int64  `json:"seq,omitempty"`
	Message  string `json:"message,omitempty"`
	Problem  string `json:"problem,omitempty"`

	EffectsOmitted int `json:"effects_omitted,omitempty"`
}

// mostEffects is for a reversal that touches a whole stack of barrels.
const mostEffects = 8

// Receipt tells what the desk did.
func (s *Site) Receipt(r proposal.Receipt) Proposal {
	p := Proposal{Receipt: r, EffectsOmitted: max(0, len(r.Effects)-mostEffects)}
	p.Effects, p.Note = r.Effects[:len(r.Effects)-p.EffectsOmitted], s.note(r.Note)
	if r.Draft != nil {
		p.Draft = new(*r.Draft) // The queue shares its own.
		p.Draft.Rows = nil
		p.Draft.Reason, p.Draft.Operator = s.note(r.Draft.Reason), s.note(r.Draft.Operator)
	}
	sentences := []string{render.Verdict(r)}
	if p.Draft != nil {
		sentences[0] += ": " + render.Output{Zone: s.Config.Location}.Draft(p.Draft)
	}
	for _, e := range p.Effects {
		sentences = append(sentences, render.Effect(e))
	}
	if r.Status == proposal.Pending && len(sentences) > 1 {
		sentences[1] = "If it is approved, " + sentences[1]
	}
	p.Summary = strings.Join(sentences, ". ")
	return p
}

// ProposalsQuestion asks for the review queue, or for what was decided.
type ProposalsQuestion struct {
	Status   string `json:"status,omitempty"`
	Proposer string `json:"proposer,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Paging
}

// Proposals has those that wait, oldest first, and then the latest decisions.
type Proposals struct {
	Stamp
	Proposals []Proposal `json:"proposals"`
	Page
}

// All is the status that chooses proposals of any.
const All proposal.Status = "all"

// standing is a proposal that waits, or else only its decision.
type standing struct {
	proposal.Decision
	waiting *proposal.Proposal
}

// Proposals lists proposals: unless a status is given, those that wait.
func (s *Site) Proposals(ctx context.Context, q ProposalsQuestion) (a Proposals, err error) {
	status, err := oneOf("status", cmp.Or(q.Status, string(proposal.Pending)), proposal.Pending, proposal.Approved, proposal.Rejected, All)
	if err != nil {
		return a, err
	}
	kind, err := oneOf("kind", q.Kind, proposal.AllKinds()...)
	if err != nil {
		return a, err
	} else if kind != "" && status != proposal.Pending {
		return a, mistake("only proposals that wait have a kind: leave out kind or status")
	}
	queue, err := s.Desk.Queue(ctx)
	if err != nil {
		return a, err
	}
	all := slices.DeleteFunc(standings(queue), func(p standing) bool {
		return status != All && p.Status != status || kind != "" && string(p.waiting.Kind) != kind ||
			q.Proposer != "" && !strings.EqualFold(p.Proposer, q.Proposer)
	})
	chosen, whole, err := page(s, q.Paging, all, func(i int) string { return all[i].ID })
	a = Proposals{Stamp{s.Store.Head().Seq}, make([]Proposal, len(chosen)), whole}
	for i := 0; i < len(chosen) && err == nil; i++ {
		a.Proposals[i], err = s.describe(chosen[i])
	}
	return a, err
}

func standings(queue *review.Queue) (all []standing) {
	decided := maps.Clone(queue.Decisions)
	for i := range queue.Proposals {
		all = append(all, waiting(&queue.Proposals[i]))
		delete(decided, queue.Proposals[i].ID) // A finding can be raised again.
	}
	for _, d := range slices.SortedFunc(maps.Values(decided), func(a, b proposal.Decision) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID))
	}) {
		all = append(all, standing{Decision: d})
	}
	return all
}

func waiting(p *proposal.Proposal) standing {
	return standing{proposal.Decision{ID: p.ID, Status: proposal.Pending, Proposer: p.Author, Found: p.Time}, p}
}

func (s *Site) describe(p standing) (Proposal, error) {
	if p.waiting == nil {
		return s.Receipt(proposal.Receipt{Decision: p.Decision}), nil
	}
	item, err := s.Desk.Preview(*p.waiting)
	a := s.Receipt(proposal.Receipt{Decision: p.Decision, Draft: item.Draft, Effects: item.Effects})
	a.Kind, a.Agent, a.VesselID, a.Vessel, a.Seq = string(item.Kind), item.Agent, item.VesselID, item.Vessel, item.Seq
	a.Message, a.Problem = s.note(item.Message), item.Problem
	return a, err
}

// ProposalQuestion asks for one proposal, by its id or the beginning of that.
type ProposalQuestion struct {
	ID string `json:"id"`
}

// Proposal says where one proposal stands.
func (s *Site) Proposal(ctx context.Context, q ProposalQuestion) (Proposal, error) {
	queue, err := s.Desk.Queue(ctx)
	if err != nil {
		return Proposal{}, err
	}
	p, decision, err := queue.Find(q.ID)
	if err != nil {
		return Proposal{}, Missing(err.Error())
	} else if p != nil {
		return s.describe(waiting(p))
	}
	return s.describe(standing{Decision: decision})
}

// Propose puts an ask into the queue. With dryRun it only says what that would be.
func (s *Site) Propose(ctx context.Context, ask review.Ask, by review.Author, dryRun bool) (Proposal, error) {
	r, err := s.Desk.Propose(ctx, ask, by, dryRun)
	if err != nil {
		return Proposal{}, err
	}
	r.Proposer = by.Name
	return s.Receipt(r).Rehearsed(dryRun), nil
}

// Rehearsed marks the answer to a dry run, so that nobody takes it for done.
func (p Proposal) Rehearsed(dryRun bool) Proposal {
	if dryRun && !p.Repeated {
		p.Status, p.Summary = "dry_run", "not sent"+strings.TrimPrefix(p.Summary, string(p.Status))
	}
	return p
}
