package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/translate"
)

const tasksShown = 50

// kindTitles are for the kinds whose own names say too little.
var kindTitles = map[translate.FindingKind]string{
	proposal.Proposed:   "Proposed",
	proposal.Cancelling: "Adjusts that cancel",
	proposal.Filled:     "Filled from empty",
	proposal.Drained:    "Drained to zero",
	proposal.Typo:       "Typo and its fix",

	translate.OpeningDiffers: "Opening count and app differ",
	translate.BeforeCount:    "Work dated before a count",
}

func kindTitle(kind translate.FindingKind) string {
	return cmp.Or(kindTitles[kind], capital(show.Spoken(kind)))
}

type reviewPage struct {
	checklist
	Kinds []choice
	Cards []*taskCard
}

// taskCard is a task with what its reader may do about it.
type taskCard struct {
	render.Task
	checkbox
	Title string
	// Gap is an adjust that they may explain, or 0.
	Gap                                int64
	MayApprove, MayReject, MayWithdraw bool
	Tickable                           bool
}

func (s *server) cardsOf(user auth.User, tasks []query.Task) (cards []*taskCard, err error) {
	approver := user.Role.Covers(auth.Approver)
	for _, task := range tasks {
		shown, err := s.Show(task)
		if err != nil {
			return nil, err
		}
		c := &taskCard{Task: shown, Title: kindTitle(shown.Kind)}
		c.Tick, c.Label = tick{review.Shown{ID: shown.ID, Preview: shown.Preview}, task.Gaps}, shown.Message
		c.MayWithdraw = user.Role.Covers(auth.Agent) && c.Kind == proposal.Proposed && strings.EqualFold(c.Author, user.Name)
		c.MayApprove = approver && c.Draft != nil && c.Problem == ""
		c.MayReject = approver && task.Proposal != nil && c.Dismissible() && !c.MayWithdraw
		if approver && len(task.Gaps) > 0 {
			c.Gap = task.Gaps[0]
		}
		cards = append(cards, c)
	}
	return cards, nil
}

func (s *server) review(r request) (answer, error) {
	chosen, err := s.ProposalKind(r.field("kind"))
	if err != nil {
		return nil, err
	}
	q, list, err := s.checklistOfQueue(r)
	if err != nil {
		return nil, err
	}
	kind, tasks := translate.FindingKind(chosen), q.Tasks
	if kind != "" {
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t query.Task) bool { return t.Kind() != kind })
	}
	p := &reviewPage{checklist: list, Kinds: kindsOf(q, kind)}
	tasks, p.Pager = pageOf(r, tasks, tasksShown)
	if p.Cards, err = s.cardsOf(r.user, tasks); err != nil {
		return nil, err
	}
	for _, c := range p.Cards {
		if r.user.Role.Covers(auth.Approver) && c.Dismissible() {
			c.Tickable, c.Ticked, p.all = true, p.isTicked(c.ID), append(p.all, c.ID)
		}
	}
	return view{template: "review", Title: "Review", Data: p, Books: len(p.Cards) > 0}, nil
}

// kindsOf offers the kinds that a queue has.
func kindsOf(q query.Queue, chosen translate.FindingKind) []choice {
	counts := map[translate.FindingKind]int{}
	for _, task := range q.Tasks {
		counts[task.Kind()]++
	}
	kinds := []choice{{Label: "All", URL: "/review", Count: len(q.Tasks), Chosen: chosen == ""}}
	for _, name := range query.TaskKinds() {
		if k := translate.FindingKind(name); counts[k] > 0 {
			kinds = append(kinds, choice{Label: kindTitle(k), URL: link("/review", "kind", name), Count: counts[k], Chosen: k == chosen})
		}
	}
	return kinds
}
