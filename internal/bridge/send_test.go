package bridge

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge/inbox"
	"github.com/cellarledger/cellarledger/internal/bridge/lease"
	"github.com/cellarledger/cellarledger/internal/bridge/state"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/dev/ledgertest"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/internal/site"
	"github.com/cellarledger/cellarledger/ledger"
	"github.com/cellarledger/cellarledger/sink"
)

// counter is a site with no bridge, at which requests are handed in.
type counter struct {
	*ledgertest.Ledger
	t      *testing.T
	config *config.Config
}

func newCounter(t *testing.T, events int) counter {
	t.Parallel()
	cfg, err := config.Parse(filepath.Join(t.TempDir(), "cellar.yaml"), []byte("site: "+ledgertest.Site))
	if err != nil {
		t.Fatal(err)
	}
	c := counter{ledgertest.New(t, ledgertest.Small(1)), t, cfg}
	c.Write(events)
	return c
}

func closeOfMarch() *inbox.Close {
	from := time.Date(2020, 3, 1, 0, 0, 0, 0, time.UTC)
	return &inbox.Close{Closing: ledger.Closing{Period: "2020-03", From: from, Until: from.AddDate(0, 1, 0)}, By: "mara"}
}

func (c counter) send(key string, request *inbox.Close) (inbox.Outcome, error) {
	r, err := Inbox(site.Of(c.config, c.Log, nil)).Send(c.t.Context(), key, inbox.Request{Close: request})
	return r.Outcome, err
}

// wantIdleAt checks the head, and that no command has kept its claim.
func (c counter) wantIdleAt(seq int64) {
	c.t.Helper()
	if status, err := c.Log.Status(c.t.Context()); err != nil || status.Head.Seq != seq || status.Claim.Writer != "" {
		c.t.Errorf("the log has %+v (%v), want %d events and no claim", status, err, seq)
	}
}

func TestManyProposalsAreDecidedInTurnWithProgress(t *testing.T) {
	c, verdict := newCounter(t, 10), inbox.Decide{Status: proposal.Rejected, By: "mara", Proposals: make([]proposal.Proposal, 1051)}
	for i := range verdict.Proposals {
		verdict.Proposals[i].ID = fmt.Sprint(i % 1050)
	}
	var said strings.Builder
	results, err := Inbox(site.Of(c.config, c.Log, slog.New(slog.NewTextHandler(&said, nil)))).Decide(t.Context(), verdict)
	if err != nil || len(results) != 1051 || !strings.Contains(said.String(), "done=1000 of=1051") {
		t.Fatalf("got %d results (%v), and the log has %q", len(results), err, &said)
	}
	for i, r := range results {
		if r.ID != verdict.Proposals[i].ID || r.Status != proposal.Rejected || r.Repeated != (i == 1050) {
			t.Fatalf("result %d is %+v", i, r)
		}
	}
	c.wantIdleAt(10)
}

func TestOneOfManySendersWithOneKeyBooks(t *testing.T) {
	c := newCounter(t, 10)
	var senders sync.WaitGroup
	outcomes := make([]inbox.Outcome, 6)
	for i := range outcomes {
		senders.Go(func() {
			var err error
			outcomes[i], err = c.send("k", closeOfMarch())
			if err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	firsts := 0
	for _, outcome := range outcomes {
		if outcome.First != 11 || outcome.Last != 11 {
			t.Errorf("got %+v, want event 11", outcome)
		} else if !outcome.Repeated {
			firsts++
		}
	}
	if firsts != 1 {
		t.Errorf("%d senders were told that they came first", firsts)
	}
	c.wantIdleAt(11)
}

func TestRefusalsBookNothingAndLeaveTheKeyFree(t *testing.T) {
	c := newCounter(t, 0)
	refused := func(says string, request *inbox.Close) {
		if _, err := c.send("k", request); !errors.Is(err, inbox.ErrRefused) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a refusal that says %q", err, says)
		}
	}
	refused("no events", closeOfMarch())
	c.Write(10)
	refused("asks for nothing", nil)
	for says, spoil := range map[string]func(*inbox.Close){
		"who signs":             func(r *inbox.Close) { r.By = " " },
		"begins before it ends": func(r *inbox.Close) { r.Until = r.From },
		"has not ended":         func(r *inbox.Close) { r.Until = time.Now().Add(time.Hour) },
	} {
		request := closeOfMarch()
		spoil(request)
		refused(says, request)
	}
	c.wantIdleAt(10)
	for _, repeated := range []bool{false, true} {
		if outcome, err := c.send("k", closeOfMarch()); err != nil || outcome != (inbox.Outcome{First: 11, Last: 11, Repeated: repeated}) {
			t.Errorf("got %+v and %v", outcome, err)
		}
	}
	c.wantIdleAt(11)
}

func TestWhatIsNoRequestIsAnsweredAndHoldsUpNothing(t *testing.T) {
	c := newCounter(t, 10)
	bodies := map[string]string{
		"":                     "not a request",
		"[1":                   "not a request",
		`{"site": "valley"}`:   "the ledger of",
		`{"site": "hillside"}`: "does not know",
		`{"site": "hillside", "request": {"pour": {}}}`: "same release",
	}
	for body := range bodies {
		if err := c.Log.Submit(t.Context(), sink.Request{Key: "k" + body, Body: []byte(body)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := c.Log.Submit(t.Context(), sink.Request{Key: strings.Repeat("k", sink.MaxEntryBytes)}); err != nil {
		t.Fatal(err)
	}
	if _, err := c.send("sound", closeOfMarch()); err != nil {
		t.Fatal(err)
	}
	for body, says := range bodies {
		if outcome, err := c.Log.Await(t.Context(), "k"+body); err != nil || !strings.Contains(string(outcome.Body), says) {
			t.Errorf("%s: got %s and %v, want %q", body, outcome.Body, err, says)
		}
	}
	c.wantIdleAt(11)
}

func TestSenderLeavesALiveWriterAloneAndStandsInOnceItHasGone(t *testing.T) {
	c := newCounter(t, 10)
	writer, err := c.Log.Acquire(t.Context(), sink.Claim{Writer: "busy"})
	if err != nil {
		t.Fatal(err)
	}
	sent := make(chan error)
	go func() {
		_, err := c.send("k", closeOfMarch())
		sent <- err
	}()
	time.Sleep(3 * lease.ReadEvery)
	if err := errors.Join(writer.Commit(t.Context()), writer.Close(t.Context()), <-sent); err != nil {
		t.Error(err)
	}
	c.wantIdleAt(11)
}

func TestDisplacedBridgeTellsACommandFromASuccessor(t *testing.T) {
	c := newCounter(t, 10)
	displaced := &bridge{log: c.Log, claim: sink.Claim{Writer: "displaced"}}
	want := func(stoodIn bool, after string) {
		t.Helper()
		if displaced.lostToCommand(t.Context()) != stoodIn {
			t.Errorf("after %s, stoodIn is %t", after, !stoodIn)
		}
	}
	want(false, "a successor that has left")
	if _, err := c.send("k", closeOfMarch()); err != nil {
		t.Fatal(err)
	}
	want(true, "a command that has left")
	for name, stoodIn := range map[string]bool{"successor": false, string(lease.StandIn) + "1": true} {
		writer, err := c.Log.Acquire(t.Context(), sink.Claim{Writer: name})
		if err != nil {
			t.Fatal(err)
		}
		want(stoodIn, fmt.Sprint("the claim of ", name))
		writer.Close(t.Context())
	}
	saved, err := state.Load(t.Context(), c.Log)
	if err != nil {
		t.Fatal(err)
	}
	displaced.lastStandIn = string(saved.Entries[state.StandInKey])
	want(false, "a command that came before its term")
}

func TestABridgeThatIsFencedAsItStartsWaitsToSeeByWhom(t *testing.T) {
	c := newCounter(t, 5)
	b := newBridge(c.config, Options{})
	b.log = c.Log
	b.claim = lease.Bridge.Claim("cellar run")
	var command sync.WaitGroup
	defer command.Wait()
	command.Go(func() {
		time.Sleep(2 * lease.ReadEvery)
		if _, err := c.send("close", closeOfMarch()); err != nil {
			t.Error(err)
		}
	})
	if !b.lostToCommand(t.Context()) {
		t.Error("the bridge gave way to a command whose claim had yet to show")
	}
}
