package web

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
)

// notice tells someone what came of their last click.
type notice struct {
	Text    string
	Details []string
	Refused bool
	// Seq is an event to look at, or 0.
	Seq int64
}

// notices wait for each user's next page, so that a reload sends no form again.
type notices struct {
	mu     sync.Mutex
	byUser map[string]*notice
}

func (n *notices) leave(user string, one notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byUser == nil {
		n.byUser = map[string]*notice{}
	}
	n.byUser[user] = &one
}

func (n *notices) take(user string) *notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer delete(n.byUser, user)
	return n.byUser[user]
}

// outcome is what became of one item of a form.
type outcome struct {
	proposal.Receipt
	// settler is who decided it or replaced its adjust, in this request or before.
	settler string
}

// outcomesOf takes the desk's answer about so many items. A mistake in a lone one is its refusal.
func outcomesOf(receipts []proposal.Receipt, items int, err error) ([]outcome, error) {
	if items == 1 && mistake.Is(err) {
		return []outcome{{Receipt: proposal.Receipt{Refusal: err.Error()}}}, nil
	} else if err != nil {
		return nil, err
	}
	outcomes := make([]outcome, len(receipts))
	for i, r := range receipts {
		outcomes[i] = outcome{r, r.By}
	}
	return outcomes, nil
}

func (o outcome) byColleague(user string) bool {
	return o.settler != "" && !strings.EqualFold(o.settler, user)
}

// refusalsTold is how many refusals a notice spells out.
const refusalsTold = 5

// sumUp makes one notice of a form's outcomes. What the user had done already counts as done, so a
// form that is sent twice reads the same both times. What a colleague had settled is no failure.
func (s *server) sumUp(user, done string, outcomes []outcome) notice {
	if len(outcomes) == 1 && !outcomes[0].byColleague(user) {
		return s.noticeOf(outcomes[0].Receipt)
	}
	count, colleagues := 0, map[string]int{}
	var refused []outcome
	for _, o := range outcomes {
		switch {
		case o.byColleague(user) && o.By != "":
			colleagues[fmt.Sprintf("%s by %s", o.Status, o.By)]++
		case o.byColleague(user):
			colleagues["dealt with by "+o.settler]++
		case o.Refusal != "":
			refused = append(refused, o)
		default:
			count++
		}
	}
	n := notice{Text: fmt.Sprintf("%s %d of %d", capital(done), count, len(outcomes)), Refused: len(refused) > 0}
	for _, how := range slices.Sorted(maps.Keys(colleagues)) {
		n.Details = append(n.Details, fmt.Sprintf("%d had already been %s", colleagues[how], how))
	}
	for _, o := range refused[:min(len(refused), refusalsTold)] {
		n.Details = append(n.Details, s.noticeOf(o.Receipt).Text)
	}
	if len(refused) > refusalsTold {
		n.Details = append(n.Details, fmt.Sprintf("%d more were refused, and stay in the list", len(refused)-refusalsTold))
	}
	return n
}

// noticeOf tells of one receipt in full.
func (s *server) noticeOf(r proposal.Receipt) notice {
	r.Repeated = false
	n, words := notice{Text: capital(render.Verdict(r)), Refused: r.Refusal != "", Seq: r.First}, s.Output(nil, render.Table)
	if r.Draft != nil && n.Refused {
		n.Text = fmt.Sprintf("%s was %s", capital(words.Draft(r.Draft)), render.Verdict(r))
	} else if r.Draft != nil {
		n.Text += ": " + words.Draft(r.Draft)
	}
	n.Details = words.Lines(r.Lines)
	for _, effect := range r.Effects {
		if r.Changed {
			n.Details = append(n.Details, "If it is approved now, "+words.Effect(effect))
		} else {
			n.Details = append(n.Details, words.Effect(effect))
		}
	}
	return n
}
