package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cellarledger/cellarledger/ledger"
)

// assistant is an agent with the official MCP client.
type assistant struct {
	t       *testing.T
	token   string
	session *mcp.ClientSession
}

func (a *assistant) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+a.token)
	return http.DefaultTransport.RoundTrip(r)
}

func newAssistant(t *testing.T, url, token string) *assistant {
	t.Helper()
	a := &assistant{t: t, token: token}
	transport := &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: a}}
	var err error
	a.session, err = mcp.NewClient(&mcp.Implementation{Name: "story", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { a.session.Close() })
	return a
}

func (a *assistant) call(tool string, arguments map[string]any, answer any) {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(a.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		a.t.Fatalf("%s failed: %s", tool, text)
	}
	must(a.t, json.Unmarshal([]byte(text), answer))
}

type toldLine struct {
	Seq              int64
	Kind             ledger.Kind
	What             string
	Reason, Operator string
	Litres           ledger.Volume `json:"litres_20c"`
}

type toldHistory struct {
	Closing     ledger.Volume `json:"closing_litres_20c"`
	Lines       []toldLine
	Unexplained struct {
		Short  ledger.Volume `json:"short_litres_20c"`
		Latest []toldLine
	}
}

func (a *assistant) history(vessel string) (h toldHistory) {
	a.t.Helper()
	a.call("history", map[string]any{"vessel": vessel}, &h)
	return h
}

func TestTheStoryOfTank12(t *testing.T) {
	const rationale, litre = "work order 4417: top B-17 from tank 12, 40 L", ledger.Litre
	on(t, []setup{{postgres, embedded}}, func(t *testing.T, s *site) {
		s.app("UPDATE tanks SET lot_id = 1, litres = 4980 WHERE code = 'T12'; UPDATE tanks SET litres = 185 WHERE code = 'B-17'")
		token := func(name, role string) string {
			return strings.TrimSpace(s.cellar("token", "create", name, "--role", role))
		}
		agents, maras := token("assistant", "agent"), token("mara", "approver")
		page := newBrowser(t)
		bridge := s.start("run", "--listen", "127.0.0.1:0").await(following)
		url := regexp.MustCompile(`url=\W?(http://[\d.:]+)`).FindStringSubmatch(bridge.stderr.String())[1]
		agent := newAssistant(t, url, agents)

		// Someone dips tank 12, and types what they find.
		s.app("UPDATE tanks SET litres = 4920, edited_by = 'jonas' WHERE code = 'T12'")
		bridge.until("the dip is booked", func() bool { return agent.history("T12").Unexplained.Short != 0 })
		gap := agent.history("T12").Unexplained.Latest[0]
		if gap.Kind != ledger.KindAdjust || gap.Reason != ledger.ReasonUnknown || gap.Litres != -60*litre || gap.Operator != "jonas" {
			t.Fatalf("the agent reads %+v, want jonas's unknown adjust of 60 L", gap)
		}

		before := s.cellar("events", "--json")
		var proposed struct{ Status string }
		agent.call("propose_movement", map[string]any{"kind": "top", "from": "T12", "to": "B-17", "litres": 40, "rationale": rationale}, &proposed)
		if after := s.cellar("events", "--json"); proposed.Status != "pending" || after != before {
			t.Fatalf("the proposal is %s, and the ledger went from\n%s\nto\n%s", proposed.Status, before, after)
		}

		page.load(chromedp.Navigate(url)).shows("Your token")
		page.load(chromedp.SendKeys(chromedp.CSS("#token"), maras+"\r")).shows("4,920 of 5,500 L 60 L short", "185 of 228 L", "Running")
		page.click("Review").shows(rationale, "assistant", "B-17 goes from 185.000 to 225.000 L")
		page.click("Approve").shows("Approved by mara", "T12 was 20.000 L short")
		page.click("Cellar").shows("225 of 228 L")
		page.click("T12").shows("On the book 4,920.000 L", "top to B-17 "+rationale+" −40.000", "Unexplained 20 L short")

		told := agent.history("T12")
		i := slices.IndexFunc(told.Lines, func(l toldLine) bool { return l.Kind == ledger.KindTop && l.Litres == -40*litre })
		if i < 0 || told.Unexplained.Short != 20*litre || told.Closing != 4920*litre {
			t.Fatalf("the agent reads %+v, want the top, and 20 L unexplained", told)
		}
		if e := s.events()[told.Lines[i].Seq-1].Evidence; e.Proposer != "assistant" || e.Approver != "mara" || e.Rationale != rationale {
			t.Errorf("the top has the evidence %+v", e)
		}
		s.cellar("verify", "--source")

		for _, path := range []string{"/", "/vessel?id=tanks/12", fmt.Sprint("/event/", gap.Seq), "/review", "/unexplained", "/losses", "/trace?q=GRE-25", "/habits", "/reports"} {
			page.fitsAPhone(url + path)
		}
		page.click("Sign out").shows("Your token")
		bridge.stop()
	})
}
