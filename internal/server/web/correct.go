package web

import (
	"fmt"
	"net/http"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

// The ways to confirm a preview. A confirmation books only in the way that was shown.
const (
	asCorrection = "correction"
	// asMovement is for an explanation that changes a present volume, because the
	// other vessel has not been dipped since.
	asMovement = "movement"
)

// preview is what a correction would do, with the way to confirm it.
type preview struct {
	proposal.Receipt
	Action, As string
}

func (s *server) explain(r request) (answer, error) {
	return s.correct(r, func(p *eventPage) (a review.Ask, err error) {
		a = review.Ask{Kind: ledger.Kind(r.field("kind")), Explains: []int64{p.Line.Seq}, Reason: r.field("reason")}
		if p.Line.Change < 0 {
			a.To = r.field("other")
		} else {
			a.From = r.field("other")
		}
		a.Litres, err = parseLitres(r.field("litres"))
		return a, err
	})
}

func (s *server) reverse(r request) (answer, error) {
	return s.correct(r, func(p *eventPage) (review.Ask, error) {
		return review.Ask{Reverses: p.Line.Seq, Reason: r.field("why")}, nil
	})
}

// correct shows what a form asks for, and books it once that is confirmed.
func (s *server) correct(r request, read func(*eventPage) (review.Ask, error)) (answer, error) {
	p, err := s.eventPage(r)
	if err != nil {
		return nil, err
	}
	ask, err := read(p)
	if as := r.field("confirm"); err == nil && as != "" {
		var receipts []proposal.Receipt
		if receipts, err = s.book(r, ask, as); err == nil {
			s.notices.leave(r.user.Name, s.noticesOf(receipts)...)
			if id := gapOf(&p.Line.Event).VesselID; id != "" {
				return seeOther(link("/vessel", "id", id)), nil
			}
			return seeOther(fmt.Sprintf("/event/%d", p.Line.Seq)), nil
		}
	} else if err == nil {
		p.Preview, err = s.preview(r, ask)
	}
	if !mistake.Is(err) {
		return p.view(), err
	}
	v := p.view()
	v.status, p.Problem = http.StatusBadRequest, err.Error()
	return v, nil
}

func (s *server) preview(r request, ask review.Ask) (*preview, error) {
	receipts, err := s.Desk.Correct(r.Context(), []review.Ask{ask}, r.user.Name, true)
	if err == nil {
		return &preview{receipts[0], r.URL.Path, asCorrection}, nil
	}
	if ask.From+ask.To == "" || !mistake.Is(err) {
		return nil, err
	}
	receipt, err := s.Desk.Propose(r.Context(), ask, review.Author{Name: r.user.Name}, true)
	if err != nil {
		return nil, err
	}
	return &preview{receipt, r.URL.Path, asMovement}, nil
}

func (s *server) book(r request, ask review.Ask, as string) ([]proposal.Receipt, error) {
	if as != asMovement {
		return s.Desk.Correct(r.Context(), []review.Ask{ask}, r.user.Name, false)
	}
	proposed, err := s.Desk.Propose(r.Context(), ask, review.Author{Name: r.user.Name}, false)
	if err != nil {
		return nil, err
	}
	return s.Desk.Decide(r.Context(), proposal.Approved, []string{proposed.ID}, r.user.Name, "")
}
