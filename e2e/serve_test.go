package e2e

import (
	"bufio"
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/internal/dev/servers/servertest"
	"github.com/cellarledger/cellarledger/ledger"
)

// servedAt waits until a process listens, and returns its URL.
func (p *process) servedAt() string {
	p.t.Helper()
	return regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(p.await("http://").stderr.String())
}

func (s *site) newToken(name, role string) string {
	s.t.Helper()
	return strings.TrimSpace(s.cellar("token", "create", name, "--role", role))
}

// callTool uses the official Python client. The server is a URL or a command.
func (s *site) callTool(token, tool, arguments string, server ...string) string {
	s.t.Helper()
	example := filepath.Join("..", "examples", "mcp")
	python := servertest.Python(s.t, filepath.Join(example, "requirements.txt")) // Its first install does not count as hanging.
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, python,
		append([]string{filepath.Join(example, "call.py"), tool, arguments, "--"}, server...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "CELLAR_TOKEN="+token), &stderr
	answer, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s through %q: %v\n%s", tool, server, err, &stderr)
	}
	return string(answer)
}

func TestAgentsProposeAndPeopleApproveBesideTheBridge(t *testing.T) {
	on(t, orMatrix(setup{postgres, kafka}), func(t *testing.T, s *site) {
		agent, approver := s.newToken("assistant", "agent"), s.newToken("mara", "approver")
		bridge := s.start("run", "--listen", "0").await(following)
		url := bridge.servedAt()
		s.start("run", "--listen", strings.TrimPrefix(url, "http://")).exits(1).says("choose another port")

		ctx, cancel := context.WithTimeout(t.Context(), 5*patience)
		defer cancel()
		send := func(method, path string) *http.Response {
			request, err := http.NewRequestWithContext(ctx, method, url+"/api/v1"+path, nil)
			must(t, err)
			request.Header.Set("Authorization", "Bearer "+approver)
			r, err := http.DefaultClient.Do(request)
			must(t, err)
			if r.StatusCode != http.StatusOK {
				t.Fatalf("%s gives %s", path, r.Status)
			}
			return r
		}
		stream := send(http.MethodGet, "/events/stream")
		defer stream.Body.Close()
		lines := bufio.NewScanner(stream.Body)
		streams := func(kind ledger.Kind) {
			for lines.Scan() {
				if strings.Contains(lines.Text(), `"kind":"`+string(kind)+`"`) {
					return
				}
			}
			t.Fatalf("the stream ends without a %s: %v", kind, lines.Err())
		}
		s.app("UPDATE tanks SET litres = 4940 WHERE id = 1")
		streams(ledger.KindAdjust)

		overHTTP, onStdio := []string{url + "/mcp"}, []string{program(t), "mcp", "--config", s.configFile(), "--name", "assistant"}
		reading, proposing := overHTTP, onStdio
		if s.broker != "" {
			reading, proposing = onStdio, overHTTP
		}
		if history := s.callTool(agent, "history", `{"vessel": "tank 1"}`, reading...); !strings.Contains(history, `"short_litres_20c": 60.0`) {
			t.Errorf("the history is %s", history)
		}
		s.callTool(agent, "propose_movement", `{"kind": "top", "from": "T1", "to": "B-17", "litres": 40, "rationale": "4417"}`, proposing...)
		expectLedger(t, s.events(), "adjust | T1 -60, variance +60")
		queue := s.review()
		if len(queue) != 1 || queue[0].Author != "assistant" || !queue[0].Agent {
			t.Fatalf("the queue is %+v", queue)
		}

		send(http.MethodPost, "/proposals/"+queue[0].ID+"/approve").Body.Close()
		streams(ledger.KindTop)
		bridge.stop()
		expectLedger(t, s.events(), `
			adjust   | T1 -60, variance +60
			reversal | T1 +60, variance -60
			top      | T1 -40, B-17 +3, loss +37 | reason=4417
			adjust   | T1 -20, variance +20      | reason=unknown; basis=unexplained`)

		s.configure("source: {url: '${UNSET_SOURCE}'}")
		alone := s.start("serve", "--listen", "0")
		url = alone.servedAt()
		send(http.MethodGet, "/history?vessel=T1").Body.Close()
		alone.stop()
	})
}
