package web

import (
	"fmt"
	"sync"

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
	byUser map[string][]notice
}

func (n *notices) leave(user string, all ...notice) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byUser == nil {
		n.byUser = map[string][]notice{}
	}
	n.byUser[user] = all
}

func (n *notices) take(user string) []notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	defer delete(n.byUser, user)
	return n.byUser[user]
}

// noticesOf tells of a few receipts in full. Of many, it counts those that went as asked.
func (s *server) noticesOf(receipts []proposal.Receipt) (all []notice) {
	const few = 3
	done, status := 0, proposal.Status("")
	for _, r := range receipts {
		if len(receipts) > few && r.Refusal == "" && !r.Repeated {
			done, status = done+1, r.Status
			continue
		}
		n := notice{Text: capital(render.Verdict(r)), Refused: r.Refusal != "", Seq: r.First}
		if r.Draft != nil {
			n.Text += ": " + render.Output{Zone: s.zone}.Draft(r.Draft)
		}
		for _, effect := range r.Effects {
			n.Details = append(n.Details, render.Effect(effect))
		}
		all = append(all, n)
	}
	if done > 0 {
		all = append([]notice{{Text: fmt.Sprintf("%s %d of %d", capital(string(status)), done, len(receipts))}}, all...)
	}
	return all
}
