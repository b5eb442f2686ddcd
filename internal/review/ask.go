package review

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/dates"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/translate"
)

// Ask is a correction as someone types it.
type Ask struct {
	// Kind is one of [ledger.Movements], or adjust to give an adjust its reason, or
	// reversal. It may be left out of those two.
	Kind ledger.Kind `json:"kind,omitempty"`
	// From, To and Lot are names or ids. Lot is for wine received into an empty vessel.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	Lot  string `json:"lot,omitempty"`
	// Litres and Loss are at 20 °C. Without Litres it explains the whole of an adjust.
	Litres ledger.Volume `json:"litres,omitempty"`
	Loss   ledger.Volume `json:"loss_litres,omitempty"`
	// At is a time, a date (its start) or "now". Without it, see [proposal.Draft.Complete].
	At       string  `json:"at,omitempty"`
	Explains []int64 `json:"explains,omitempty"`
	Reverses int64   `json:"reverses,omitempty"`
	// Again says that it is further work, though the ledger has a like movement.
	Again bool `json:"again,omitempty"`
	// Reason goes on the event, and Rationale is for who approves. Each stands in for the other.
	Reason    string `json:"reason,omitempty"`
	Rationale string `json:"rationale,omitempty"`
	// Operator is who did the work.
	Operator string `json:"operator,omitempty"`
}

// Author is who asks.
type Author struct {
	Name  string
	Agent bool
}

// id is the same for the same ask by one author on one day, so that a retry is no second proposal.
func (a Ask) id(by Author, day string) string {
	text, _ := json.Marshal(a) // Plain data cannot fail.
	return ledger.NewID(by.Name, 0, day+string(text), 0)[:16]
}

func (a Ask) check(by Author) error {
	for _, text := range []string{string(a.Kind), a.From, a.To, a.Lot, a.At, a.Reason, a.Rationale, a.Operator, by.Name} {
		if len(text) > ledger.MaxTextBytes {
			return mistake.Wrong("%.30q… is too long: a text may have %d bytes", text, ledger.MaxTextBytes)
		}
	}
	moves := a.Kind != ledger.KindReversal && a.Kind != ledger.KindAdjust
	switch {
	case strings.TrimSpace(by.Name) == "" || strings.EqualFold(by.Name, proposal.Bridge):
		return mistake.Wrong("a correction needs the name of who makes it")
	case strings.TrimSpace(a.Reason+a.Rationale) == "":
		return mistake.Wrong("a correction needs a reason or rationale: say what happened, or how you know")
	case a.Litres < 0 || a.Loss < 0:
		return mistake.Wrong("the litres must be above zero")
	case len(a.Explains) > 2:
		return mistake.Wrong("a correction explains at most two adjusts, one for each vessel")
	case a.Kind == "":
		return mistake.Wrong("say which kind of movement it is: %s", strings.Join(ledger.Movements(), ", "))
	case (a.Kind == ledger.KindReversal) != (a.Reverses != 0):
		return mistake.Wrong("a reversal names the event that it reverses, and no other kind does")
	case !moves && (a.From+a.To+a.Lot+a.At != "" || a.Loss != 0 || a.Kind == ledger.KindReversal && a.Litres != 0):
		return mistake.Wrong("only a movement has vessels, a lot, a time or a loss of its own: give its kind, or leave those out")
	case a.Lot != "" && a.Kind != ledger.KindReceive:
		return mistake.Wrong("only a receive takes a lot; other wine keeps its own")
	}
	return nil
}

// draft makes a proposal of an ask, with the ids of its vessels and nothing left open.
func (d *Desk) draft(a Ask, by Author, id string, still bool, now time.Time) (p proposal.Proposal, err error) {
	a.Kind = ledger.Kind(strings.ToLower(strings.TrimSpace(string(a.Kind))))
	if a.Kind == "" && a.Reverses != 0 {
		a.Kind = ledger.KindReversal
	} else if a.Kind == "" && len(a.Explains) > 0 {
		a.Kind = ledger.KindAdjust
	}
	if err := a.check(by); err != nil {
		return p, err
	}
	reason, rationale := strings.TrimSpace(a.Reason), strings.TrimSpace(a.Rationale)
	draft := &proposal.Draft{
		Kind: a.Kind, Volume: a.Litres, Loss: a.Loss, Reason: cmp.Or(reason, rationale), Operator: a.Operator,
		Reverses: a.Reverses, Explains: append([]int64(nil), a.Explains...), Still: still, Again: a.Again, Drafted: now.UTC().Truncate(time.Microsecond),
	}
	if err := d.resolve(a, draft, now); mistake.Is(err) {
		return p, mistake.Wrong("%w", err) // An unknown name is a mistake in the correction, not one that is missing.
	} else if err != nil {
		return p, err
	}
	if err := draft.Complete(d.store, now); err != nil {
		return p, err
	}
	p = proposal.Proposal{Author: by.Name, Agent: by.Agent, Draft: draft, Finding: translate.Finding{
		ID: id, Kind: proposal.Proposed, Time: now.UTC().Truncate(time.Microsecond), Message: cmp.Or(rationale, reason), Seq: draft.Reverses,
		VesselID: cmp.Or(draft.FromID, draft.ToID), Vessel: cmp.Or(draft.From, draft.To),
	}}
	if p.Seq == 0 && len(draft.Explains) > 0 {
		p.Seq = draft.Explains[0]
	}
	return p, nil
}

func (d *Desk) resolve(a Ask, draft *proposal.Draft, now time.Time) (err error) {
	for _, side := range []struct {
		typed string
		id    *string
	}{{a.From, &draft.FromID}, {a.To, &draft.ToID}} {
		if side.typed != "" {
			vessel, err := names.Vessel(d.store, side.typed)
			*side.id = vessel.ID
			if err != nil {
				return err
			}
		}
	}
	if a.Lot != "" {
		if draft.LotID, err = names.Lot(d.store, a.Lot); err != nil {
			return err
		}
	}
	if a.At == "now" {
		draft.Time = now
	} else if a.At != "" {
		if draft.Time, err = dates.First(a.At, d.site.Config.Location); err != nil {
			return mistake.Wrong("the time %.60q %s", a.At, err)
		}
	}
	draft.Time = draft.Time.UTC().Truncate(time.Microsecond)
	return nil
}
