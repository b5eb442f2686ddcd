package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/translate"
)

// office has a notifier on a generated ledger, and a webhook that is a function.
type office struct {
	*notifier
	t      *testing.T
	config *config.Config
	store  *projection.Store
	queue  []proposal.Proposal
	// answer is the webhook's. It has had so many attempts, and taken these notices.
	answer   error
	attempts int
	taken    []notice
}

func newOffice(t *testing.T) *office {
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: hillside"))
	must(t, err)
	store, err := projection.Open("", ledgertest.New(t, ledgertest.Small(1)).WriteAll().Log)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	must(t, store.CatchUp(t.Context()))
	o := &office{t: t, config: cfg, store: store}
	o.restart()
	o.told.update(func(t *told) { t.Recorded = store.Head().RecordedTime })
	return o
}

func (o *office) restart() {
	o.notifier = newNotifier(o.config, config.Notify{}, new(journal).logger())
}

func (o *office) send(_ context.Context, notices ...notice) error {
	o.attempts++
	if o.answer == nil {
		o.taken = append(o.taken, notices...)
	}
	return o.answer
}

func (o *office) raise() {
	o.queue = append(o.queue, proposal.Proposal{Finding: translate.Finding{ID: fmt.Sprint(len(o.queue)), Time: time.Now()}})
	must(o.t, o.gather(o.store, o.queue))
}

func (o *office) pass(span time.Duration) {
	for range span / lookEvery {
		time.Sleep(lookEvery)
		o.deliver(o.t.Context(), o.send)
	}
}

func (o *office) counted() (sum int) {
	for _, n := range o.taken {
		sum += n.Count
	}
	return sum
}

func TestAHarvestIsToldInFewMessagesAndNothingIsLeftOut(t *testing.T) {
	o := newOffice(t)
	synctest.Test(t, func(*testing.T) {
		for range 120 {
			o.raise()
			o.pass(30 * time.Second)
		}
		o.pass(postEvery)
	})
	if o.counted() != 120 || o.attempts > burst+13 {
		t.Errorf("%d messages told of %d findings", o.attempts, o.counted())
	}
}

func TestAFailureIsRetriedEverMoreSlowlyAndOutlastsARestart(t *testing.T) {
	o := newOffice(t)
	synctest.Test(t, func(t *testing.T) {
		o.answer = refusal{status: http.StatusTooManyRequests, retryAfter: 2 * time.Minute}
		o.raise()
		o.pass(2 * time.Minute)
		if o.attempts != 1 {
			t.Errorf("%d attempts before the time that was asked for", o.attempts)
		}
		o.answer = errors.New("no route")
		o.pass(time.Hour)
		if o.attempts < 8 || o.attempts > 35 {
			t.Errorf("%d attempts in an hour", o.attempts)
		}
		o.answer = nil
		for range 2 {
			o.restart()
			must(t, o.gather(o.store, o.queue))
			o.pass(time.Minute)
		}
	})
	if o.counted() != 1 {
		t.Errorf("was told %+v", o.taken)
	}
}

func TestNothingIsRepeatedWhileTheNoteCannotBeWritten(t *testing.T) {
	o := newOffice(t)
	must(t, os.RemoveAll(o.config.DataDir))
	must(t, os.WriteFile(o.config.DataDir, nil, 0o600))
	for range 2 {
		o.raise()
		o.deliver(t.Context(), o.send)
	}
	if o.counted() != 2 {
		t.Errorf("was told %+v", o.taken)
	}
}

func TestAStandbyOnKafkaTellsOnlyWhatItsWriterHadNoTimeFor(t *testing.T) {
	o := newOffice(t)
	o.config.Ledger.Brokers = []string{"unused"}
	w := &watcher{site: site.Of(o.config, nil, nil), notifier: o.notifier}
	synctest.Test(t, func(t *testing.T) {
		o.raise()
		overcome := bridge.Status{Trouble: errors.New("the broker was away"), Troubled: time.Now()}
		time.Sleep(time.Hour)
		w.leaveToWriter()
		o.watchHealth(t.Context(), overcome, o.send)
		o.raise()
		o.pass(time.Minute)
	})
	if o.counted() != 1 {
		t.Errorf("was told %+v", o.taken)
	}
}

func TestLastingTroubleIsToldOnceUntilTheBridgeWorksAgain(t *testing.T) {
	o := newOffice(t)
	failing := func(cause string, since time.Duration) bridge.Status {
		return bridge.Status{Trouble: errors.New(cause), Troubled: time.Now().Add(-since)}
	}
	for i, step := range []struct {
		signs bridge.Status
		want  int
	}{
		{failing("the disk is full at 0/16B3748", time.Second), 0},
		{failing("the disk is full at 0/16B3748", time.Hour), 1},
		{failing("the disk is full at 0/2FA0C10", time.Hour), 1},
		{bridge.Status{Writer: true, CaughtUp: time.Now()}, 1},
		{failing("the disk is full at 0/16B3748", time.Hour), 2},
	} {
		o.watchHealth(t.Context(), step.signs, o.send)
		if o.counted() != step.want {
			t.Errorf("after step %d it was told %+v", i, o.taken)
		}
	}
}

func TestASourceThatStaysSilentIsToldOnce(t *testing.T) {
	o := newOffice(t)
	synctest.Test(t, func(t *testing.T) {
		var signs bridge.Status
		for minute := range 120 {
			if minute < 60 {
				signs = bridge.Status{Writer: true, Seq: 9, AsOf: time.Now(), CaughtUp: time.Now()}
			}
			o.watchHealth(t.Context(), signs, o.send)
			if minute == 70 && o.counted() > 0 {
				t.Errorf("was told too soon: %+v", o.taken)
			}
			time.Sleep(time.Minute)
		}
	})
	if o.counted() != 1 || !strings.Contains(o.taken[0].Summary, "cannot read its source") {
		t.Errorf("was told %+v", o.taken)
	}
}

func hookTo(t *testing.T, serve http.HandlerFunc) webhook {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL + "/hook/secret?sig=secret")
	must(t, err)
	return webhook{address, "hillside"}
}

func TestPeoplesWordsStayTextAndFitEveryService(t *testing.T) {
	var body []byte
	hook := hookTo(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" || r.Header.Get("X-Message") != "{{.message}}" {
			t.Errorf("got %s with %v", r.Method, r.Header)
		}
	})
	words := "<!channel> @here [pay](https://pay.example) &lt;\nFinding: " + strings.Repeat("é", 3000)
	fresh := make([]proposal.Proposal, 500)
	for i := range fresh {
		fresh[i].Message = words
	}
	fresh[1].Kind, fresh[1].Author, fresh[1].Lines = proposal.Proposed, words, make([]proposal.Draft, 2)
	must(t, hook.post(t.Context(), queueNotice(fresh, 500), stopNotice(errors.New(words))))
	var got struct {
		Text, Message, Type string
		Mrkdwn              *bool
		Attachments         []struct {
			Content struct {
				Body []struct{ Inlines []struct{ Type, Text string } }
			}
		}
	}
	must(t, json.Unmarshal(body, &got))
	run := got.Attachments[0].Content.Body[2].Inlines[0]
	for _, text := range []string{got.Text, got.Message, run.Text} {
		if !strings.Contains(text, "‹!channel›") || regexp.MustCompile(`[<>\x{fffd}]|@here|\]\(|://|\nFinding`).MatchString(text) || len(text) > 4096 {
			t.Errorf("a service gets %q", text)
		}
	}
	if *got.Mrkdwn || !strings.Contains(got.Text, "&amp;lt;") || !strings.Contains(got.Message, "and 497 others") ||
		got.Type != "message" || run.Type != "TextRun" || len(body) > 28_000 {
		t.Errorf("the body is %s", body)
	}
}

func TestNoFailureShowsTheURLOrTakesItElsewhere(t *testing.T) {
	elsewhere := hookTo(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for name, serve := range map[string]http.HandlerFunc{
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.url.String(), http.StatusTemporaryRedirect)
		},
		"an error page": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusForbidden) },
		"an echo": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", r.RequestURI)
			conn.Close()
		},
	} {
		err := hookTo(t, serve).post(t.Context(), notice{})
		if err == nil || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestALastWordIsTriedAgain(t *testing.T) {
	t.Parallel()
	calls := 0
	hook := hookTo(t, func(w http.ResponseWriter, _ *http.Request) {
		calls++
		if calls == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	if err := hook.insist(t.Context(), notice{}); err != nil || calls != 2 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestGapsAreToldInTheDisplayUnit(t *testing.T) {
	gaps, _, err := eventNotices(newOffice(t).store, 0, 379, time.UTC, units.Gallons)
	must(t, err)
	if told := fmt.Sprint(gaps); gaps.Count == 0 || !strings.Contains(told, "of 0.1 gal or more") || !strings.Contains(told, " gal short") || strings.Contains(told, " L ") {
		t.Errorf("the notice is %s", told)
	}
}
