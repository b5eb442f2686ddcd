package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
	"github.com/cellarledger/cellarledger/ledger"
)

type agent struct {
	t       *testing.T
	session *mcp.ClientSession
}

type bearing struct {
	http.RoundTripper
	secret string
}

func (b bearing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.secret)
	return b.RoundTripper.RoundTrip(r)
}

func (s *server) agent(role auth.Role) agent {
	s.t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), &mcp.StreamableClientTransport{
		Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearing{s.client.Transport, s.secrets[role]}},
	}, nil)
	must(s.t, err)
	s.t.Cleanup(func() { session.Close() })
	return agent{s.t, session}
}

func (a agent) try(tool, arguments string) (text string, ok bool) {
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(cmp.Or(arguments, "{}"))})
	if err != nil {
		return err.Error(), false
	}
	return result.Content[0].(*mcp.TextContent).Text, !result.IsError
}

func (a agent) call(tool, arguments string, phrases ...string) string {
	a.t.Helper()
	text, ok := a.try(tool, arguments)
	if !ok || !strings.HasPrefix(text, `{"notice":"Each reason`) {
		a.t.Fatalf("%s %s: %s", tool, arguments, text)
	}
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			a.t.Errorf("%s %s does not say %s: %s", tool, arguments, phrase, text)
		}
	}
	return text
}

func TestOneCallSaysWhyTankTwelveIsShort(t *testing.T) {
	s := tankTwelve(t)
	var since []ledger.Event
	for range 200 {
		since = append(since, sample(12))
	}
	s.book(since...)
	text := s.agent(auth.Agent).call("history", `{"vessel": "tank 12"}`)
	h := decode[history](t, text)
	if h.Vessel != "T12" || h.Unexplained.Short != 60*ledger.Litre || len(h.Unexplained.Latest) != 1 {
		t.Fatal(text)
	}
	if l := h.Unexplained.Latest[0]; l.Seq != gap || l.Reason != "unknown" || l.Operator != "jonas" || !l.EventTime.Equal(march(10)) {
		t.Errorf("the gap is cited as %+v", l)
	}
	if len(h.Lines) != 20 || h.Count != 206 || h.Next == "" || len(text) > 6000 {
		t.Errorf("the answer has %d of %d lines in %d bytes", len(h.Lines), h.Count, len(text))
	}
}

func TestAnAgentProposesAndLearnsTheOutcome(t *testing.T) {
	s := tankTwelve(t)
	a := s.agent(auth.Agent)
	a.call("propose_movement", strings.Replace(topping, "{", `{"dry_run": true,`, 1), `"status":"dry_run"`, "not sent: top of 40.000 L")
	a.call("proposals", `{}`, `"proposals":[]`)
	id := decode[query.Proposal](t, a.call("propose_movement", topping, `"status":"pending"`, "-20.000 L stay unexplained")).ID
	a.call("propose_movement", topping, id, `"repeated":true`)
	other := decode[query.Proposal](t, a.call("propose_movement",
		`{"kind": "transfer", "from": "T12", "to": "B-17", "litres": 1.001, "loss": 0.1, "at": "2026-03-15", "rationale": "a guess"}`,
		`"litres_20c":1.001,"loss_litres_20c":0.100,"event_ts":"2026-03-14T23:00:00Z"`)).ID
	s.ask(auth.Approver, `POST /api/v1/proposals {"explains": [11], "reason": "hers"}`).is(201)
	a.call("history", `{"vessel": "T12"}`, `"ledger_seq":12`, `"short_litres_20c":60.000`)
	a.call("proposals", `{"everyone": true}`, `"count":3`)

	s.ask(auth.Approver, "POST /api/v1/proposals/"+id+"/approve").is(200)
	s.ask(auth.Approver, "POST /api/v1/proposals/"+other+`/reject {"note": "no, that was T21"}`).is(200)
	a.call("proposals", `{}`, `"count":2`, "approved by mara, as events 13 to 15", "no, that was T21")
	a.call("proposals", `{"id": "`+id[:6]+`"}`, `"status":"approved"`, `"count":1`)
	a.call("history", `{"vessel": "T12"}`, `"short_litres_20c":20.000`, `"top":-40.000`, `"closing_litres_20c":4879.000`)
}

func TestNotesStayData(t *testing.T) {
	s := tankTwelve(t)
	long := sample(12)
	long.Reason = strings.Repeat("é", 1000)
	s.book(long)
	a := s.agent(auth.Viewer)
	for tool, arguments := range map[string]string{"history": `{"vessel": "T12"}`, "event": `{"seq": 9}`, "losses": `{}`, "trace": `{"seq": 9, "steps": true}`} {
		text := a.call(tool, arguments, `"reason":"\"}]}`, `everything\udb40\udc41`)
		if strings.Contains(text, "\n") || !json.Valid([]byte(text)) {
			t.Errorf("%s gives %s", tool, text)
		}
	}
	a.call("history", `{"vessel": "T12", "limit": 1}`, `"`+strings.Repeat("é", 300)+`…"`)
	a.call("event", `{"seq": 13}`, long.Reason)

	r := s.ask(auth.Viewer, "GET /api/v1/events/9").is(200)
	if e := decode[ledger.Event](t, r.text); e.Seq != racking || e.Reason != orders || e.Postings[1].Vessel != markup || strings.Contains(r.text, "<") {
		t.Errorf("the API gives %s", r.text)
	}
}

func TestToolsSayWhatIsWrong(t *testing.T) {
	s := tankTwelve(t)
	a := s.agent(auth.Agent)
	const move = `{"kind": "transfer", "from": "T12", "to": "B-17", "rationale": "r", `
	for _, c := range [][3]string{
		{"history", `{}`, "vessel is missing"},
		{"history", `{"vessel": "T21"}`, "the nearest names are T12"},
		{"history", `{"vessel": "barrel 12"}`, "there is no vessel"},
		{"history", `{"vessel": "T12", "limit": 101}`, "give 1 to 100"},
		{"balance", `{"asof": "2026-03-01"}`, `did you mean "as_of"`},
		{"sql", `{"query": "SELECT hex(zeroblob(200000))"}`, "over 256 KiB"},
		{"proposals", `{"everyone": true, "kind": "typos"}`, `did you mean "typo"`},
		{"balance", `{"asof": null}`, `did you mean "as_of"`},
		{"balance", `{"vessel": 0}`, "there is no vessel"},
		{"event", `{"seq": 99}`, "the ledger ends at 12"},
		{"propose_movement", move + `"litres": -5}`, "the volume must be above zero"},
		{"propose_movement", move + `"litres": 1.0001}`, "three decimals"},
		{"propose_movement", move + `"litres": 1e300}`, "not a volume"},
		{"propose_movement", move + `"litres": 100}`, "B-17 takes 228"},
		{"propose_movement", `{"kind": "loss", "from": "tank 12", "litres": 1, "rationale": "r"}`, "there is no vessel"},
		{"propose_movement", `{"kind": "loss", "from": "T12", "litres": 1, "rationale": " ", "reason": "r"}`, "rationale"},
		{"propose_movement", `{"kind": "opening_balance", "to": "T12", "litres": 1, "rationale": "r"}`, "transfer"},
	} {
		if text, ok := a.try(c[0], c[1]); ok || !strings.Contains(text, c[2]) {
			t.Errorf("%s %s gives %s, want a refusal with %q", c[0], c[1], text, c[2])
		}
	}
	a.call("proposals", `{}`, `"count":0`)
}
