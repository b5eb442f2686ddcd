package web

import (
	"fmt"
	"net/http"

	"github.com/cellarledger/cellarledger/internal/base/facts"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/review"
	"github.com/cellarledger/cellarledger/ledger"
)

func (s *server) explain(r request) (answer, error) {
	return s.correct(r, func(p *eventPage) (a review.Ask, err error) {
		a.Line = review.Line{Kind: ledger.Kind(r.field("kind")), Explains: []int64{p.Line.Seq}, Reason: r.field("reason")}
		if p.Line.Change < 0 {
			a.To = r.field("other")
		} else {
			a.From = r.field("other")
		}
		a.Litres, err = parseVolume(r.field("litres"), s.unit, p.Line.Change.Abs())
		return a, err
	})
}

func (s *server) reverse(r request) (answer, error) {
	return s.correct(r, func(p *eventPage) (review.Ask, error) {
		return review.Ask{Reverses: p.Line.Seq, Line: review.Line{Reason: r.field("why")}}, nil
	})
}

// correct shows what the address asks for, and books that when the preview's form is posted to it.
// So a preview is a page like any other, and going back to it or loading it again sends nothing.
func (s *server) correct(r request, read func(*eventPage) (review.Ask, error)) (answer, error) {
	p, err := s.eventPage(r)
	if err != nil {
		return nil, err
	}
	ask, err := read(p)
	if r.Method == http.MethodPost {
		ask.Preview = r.PostForm.Get("preview")
		if err != nil || ask.Preview == "" {
			return seeOther(r.URL.RequestURI()), nil
		}
		return s.confirm(r, p, ask)
	}
	if err == nil {
		err = s.preview(r, p, ask)
	}
	if !mistake.Is(err) {
		return p.view(), err
	}
	v := p.view()
	v.status, p.Problem = http.StatusBadRequest, err.Error()
	return v, nil
}

func (s *server) preview(r request, p *eventPage, ask review.Ask) error {
	receipts, err := s.Desk.Correct(r.Context(), []review.Ask{ask}, r.user.Name, true)
	if err == nil {
		p.Preview, p.Here = &receipts[0], r.URL.RequestURI()
	}
	return err
}

// confirm returns to the preview if nothing is booked, since that shows what the correction would do now, or why it cannot.
func (s *server) confirm(r request, p *eventPage, ask review.Ask) (answer, error) {
	receipts, err := s.Desk.Correct(r.Context(), []review.Ask{ask}, r.user.Name, false)
	if mistake.Is(err) {
		return seeOther(r.URL.RequestURI()), nil
	} else if err != nil {
		return nil, err
	}
	s.notices.leave(r.user.Name, s.noticeOf(receipts[0]))
	switch id := facts.GapOf(&p.Line.Event).VesselID; {
	case receipts[0].Refusal != "":
		return seeOther(r.URL.RequestURI()), nil
	case id != "":
		return seeOther(link("/vessel", "id", id)), nil
	}
	return seeOther(fmt.Sprintf("/event/%d", p.Line.Seq)), nil
}
