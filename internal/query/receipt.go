package query

import (
	"context"
	"strings"

	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// Proposal is one that waits or has been decided, or what became of a request about one.
type Proposal struct {
	proposal.Receipt
	Summary string `json:"summary" jsonschema:"The rest in words."`
	// These are known while it waits.
	Kind     string        `json:"kind,omitempty" jsonschema:"proposal, if it is by a person or an agent; any other is the bridge's."`
	Agent    bool          `json:"agent,omitempty"`
	VesselID string        `json:"vessel_id,omitempty"`
	Vessel   string        `json:"vessel,omitempty"`
	Seq      int64         `json:"seq,omitempty" jsonschema:"The event that it is about."`
	Message  string        `json:"message,omitempty" jsonschema:"The rationale, or what the bridge found and what to do."`
	Volume   ledger.Volume `json:"litres_20c,omitempty" jsonschema:"With all: the litres at stake, by which the queue is ordered."`
	Problem  string        `json:"problem,omitempty" jsonschema:"Why it cannot be approved as the book stands."`

	EffectsOmitted int `json:"effects_omitted,omitempty" jsonschema:"How many vessels there are beyond the eight in effects."`
}

// mostEffects is for a reversal that touches a whole stack of barrels.
const mostEffects = 8

// Receipt tells what the desk did.
func (s *Site) Receipt(r proposal.Receipt) Proposal {
	p := Proposal{Receipt: r, EffectsOmitted: max(0, len(r.Effects)-mostEffects)}
	p.Effects, p.Note = r.Effects[:len(r.Effects)-p.EffectsOmitted], s.note(r.Note)
	if r.Draft != nil {
		p.Draft = new(s.told(*r.Draft))
	}
	p.Lines = nil // The queue shares its own.
	for _, line := range r.Lines {
		p.Lines = append(p.Lines, s.told(line))
	}
	words := s.Output(nil, render.Table)
	sentences := []string{render.Verdict(r)}
	if p.Draft != nil {
		sentences[0] += ": " + words.Draft(p.Draft)
	}
	sentences = append(sentences, words.Lines(p.Lines)...)
	for i, e := range p.Effects {
		effect := words.Effect(e)
		if i == 0 && r.Status == proposal.Pending {
			effect = "If it is approved, " + effect
		}
		sentences = append(sentences, effect)
	}
	p.Summary = strings.Join(sentences, ". ")
	return p
}

// told returns a draft without the app's rows, and with people's texts as a reply has them.
func (s *Site) told(d proposal.Draft) proposal.Draft {
	d.Rows, d.Reason, d.Operator = nil, s.note(d.Reason), s.note(d.Operator)
	return d
}

// Propose puts an ask into the queue. With dryRun it only says what that would be.
func (s *Site) Propose(ctx context.Context, ask review.Ask, by review.Author, dryRun bool) (Proposal, error) {
	r, err := s.Desk.Propose(ctx, ask, by, dryRun)
	if err != nil {
		return Proposal{}, err
	}
	r.Proposer = by.Name
	return s.Receipt(r).DryRun(dryRun), nil
}

// DryRun marks the answer to a dry run, so that nobody takes it for done.
func (p Proposal) DryRun(dryRun bool) Proposal {
	if dryRun && !p.Repeated {
		p.Status, p.Summary = "dry_run", "not sent"+strings.TrimPrefix(p.Summary, string(p.Status))
	}
	return p
}
