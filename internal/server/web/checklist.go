package web

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
)

// checklist is the one form of a list whose lines can be ticked. Its address holds what is ticked and typed, so every button
// keeps those. It names the ticked lines, so that going back to it never ticks those that have taken their place.
type checklist struct {
	// Here is the list's address, and Reason what was typed.
	Here, Reason string
	Pager        pager
	// Read is set where the queue is an earlier one.
	Read time.Time

	ticked []string
	// all are the ids that "tick all" ticks.
	all []string
}

func checklistOf(r request) checklist {
	return checklist{Here: r.URL.RequestURI(), Reason: r.field("reason"), ticked: strings.Fields(r.field("ticked"))}
}

func (s *server) checklistOfQueue(r request) (query.Queue, checklist, error) {
	list, began := checklistOf(r), time.Now()
	q, err := s.queue(r.Context())
	if q.Seq > review.Long && q.Read.Before(began) {
		list.Read = q.Read
	}
	return q, list, err
}

func (c checklist) isTicked(id string) bool { return slices.Contains(c.ticked, id) }

// Unticked says that there is something left for "tick all" to do.
func (c checklist) Unticked() bool {
	return len(c.all) == 0 || slices.ContainsFunc(c.all, func(id string) bool { return !c.isTicked(id) })
}

// All is what "tick all" sends.
func (c checklist) All() string { return strings.Join(c.all, " ") }

// backTo returns to the list that a form was on, or to the page of it that was asked for.
func backTo(r request, ticked, reason string) answer {
	list, _ := url.ParseRequestURI(Local(cmp.Or(r.field("to"), r.field("from"), "/review"))) // Local has checked it.
	values := list.Query()
	for name, value := range map[string]string{"ticked": ticked, "reason": reason} {
		values.Del(name)
		if value != "" {
			values.Set(name, value)
		}
	}
	list.RawQuery = values.Encode()
	return seeOther(list.String())
}

type checkbox struct {
	Tick   tick
	Label  string
	Ticked bool
}

// tick is a line as it was shown. A form sends it whole, so a form that is sent again asks for the same.
type tick struct {
	review.Shown
	// gaps are the unexplained adjusts that it is about.
	gaps []int64
}

func (t tick) String() string {
	fields := []string{t.ID, t.Preview}
	for _, seq := range t.gaps {
		fields = append(fields, strconv.FormatInt(seq, 10))
	}
	return strings.Join(fields, ".")
}

func parseTicks(texts []string) (ticks []tick, err error) {
	for _, text := range texts {
		var t tick
		t.ID, text, _ = strings.Cut(text, ".")
		t.Preview, text, _ = strings.Cut(text, ".")
		for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '.' }) {
			seq, err := parseSeq(field)
			if err != nil {
				return nil, err
			}
			t.gaps = append(t.gaps, seq)
		}
		ticks = append(ticks, t)
	}
	return ticks, nil
}

func idsOf(ticks []tick) (ids []string) {
	for _, t := range ticks {
		ids = append(ids, t.ID)
	}
	return ids
}
