package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/review"
)

func TestASlowAnswerIsRenewedWhileTheLastIsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memo[int64]
		var failure error
		after := func(pause time.Duration, question string, seq, want int64, waits time.Duration) {
			t.Helper()
			time.Sleep(pause)
			began, failure := time.Now(), failure
			r := request{Request: httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), behind: new(int64)}
			got, err := m.get(r, question, review.Long+seq, func(context.Context) (int64, error) {
				time.Sleep(time.Second)
				return seq, failure
			})
			if got != want || time.Since(began) != waits || (err != nil) != (failure != nil && waits > 0) {
				t.Fatalf("got %d (%v) after %s, want %d after %s", got, err, time.Since(began), want, waits)
			}
			if old := want != seq; old && *r.behind != review.Long+want || !old && *r.behind != 0 {
				t.Errorf("the answer of event %d, shown at event %d, is said to be as of %d", want, seq, *r.behind)
			}
		}
		after(0, "a", 1, 1, time.Second)
		after(9*time.Second, "a", 2, 1, 0)
		after(2*time.Second, "a", 3, 1, 0)
		after(2*time.Second, "a", 4, 3, 0)
		after(time.Hour, "a", 5, 5, time.Second) // The last one is too old to show.
		after(0, "b", 6, 6, time.Second)
		failure = errors.New("the disk is full")
		after(time.Minute, "b", 7, 6, 0)
		after(2*time.Second, "b", 8, 8, time.Second)
	})
}

func TestAnAnswerThatHasBecomeSlowIsNotWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memo[int]
		for seq, step := range []struct {
			takes, waits time.Duration
			want         int
		}{{0, 0, 0}, {time.Millisecond, time.Millisecond, 1}, {time.Minute, patience, 1}} {
			began := time.Now()
			got, _, err := m.latest(t.Context(), "", review.Long+1+int64(seq), func(context.Context) (int, error) {
				time.Sleep(step.takes)
				return seq, nil
			})
			if err != nil || got != step.want || time.Since(began) != step.waits {
				t.Errorf("%+v gives %d (%v) after %s", step, got, err, time.Since(began))
			}
		}
		time.Sleep(time.Hour)
	})
}

func TestALongQueueLosesWhatIsSettledBeforeItIsReadAgain(t *testing.T) {
	o, top := smallCellar(t, "")
	rejected, kept := o.sample(1), o.sample(2)
	s := &server{Site: o.site}
	want := func(ids ...string) query.Queue {
		t.Helper()
		q, err := s.queue(t.Context())
		must(t, err)
		var got []string
		for _, task := range q.Tasks {
			got = append(got, task.ID())
		}
		if !slices.Equal(got, ids) {
			t.Fatalf("the queue has %v, want %v", got, ids)
		}
		return q
	}
	want(top, "adjust-"+smallGapSeq, kept, rejected)
	s.lastQueue.read.age = age{review.Long + 1, time.Now(), time.Minute}

	o.sample(3)
	s.lastQueue.settle(rejected)
	o.post("/review", o.get("/review").values("approve", top))
	o.confirm(o.get("/event/" + smallGapSeq + "/explain?reason=a+leak"))
	if q := want(kept); len(q.Unexplained) > 0 {
		t.Errorf("these have been replaced: %v", q.Unexplained)
	}

	s.lastQueue.read.Seq = review.Long + 1
	_, list, err := s.checklistOfQueue(request{Request: httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)})
	if err != nil || list.Read.IsZero() {
		t.Errorf("a list does not say that its queue is an earlier one (%v)", err)
	}
}
