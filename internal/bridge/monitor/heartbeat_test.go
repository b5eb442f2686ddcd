package monitor

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge"
)

func newHeart(t *testing.T, monitor http.HandlerFunc) (*heartbeat, *httptest.Server, *journal) {
	t.Parallel()
	server := httptest.NewServer(monitor)
	t.Cleanup(server.Close)
	address, err := url.Parse(server.URL + "/ping/secret?key=secret")
	must(t, err)
	address.User = url.UserPassword("mara", "secret")
	log := new(journal)
	return &heartbeat{url: address, every: time.Millisecond, log: log.logger()}, server, log
}

func TestHeartBeatsOnlyWhileTheBridgeKeepsUp(t *testing.T) {
	var beats, looks atomic.Int64
	h, _, _ := newHeart(t, func(_ http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" || r.URL.String() != "/ping/secret?key=secret" {
			t.Errorf("called %s with the password %q", r.URL, password)
		}
		beats.Add(1)
	})
	inBackground(t, func(ctx context.Context) {
		h.run(ctx, func() bridge.Status {
			switch looks.Add(1) {
			case 1: // displaced a moment ago
				return bridge.Status{CaughtUp: time.Now()}
			case 2: // in a backlog, or without its source
				return bridge.Status{Writer: true, CaughtUp: time.Now().Add(-2 * freshFor), AsOf: time.Now()}
			case 3:
				if beats.Load() > 0 {
					t.Error("a bridge that does not keep up gave a heartbeat")
				}
			}
			return bridge.Status{Writer: true, CaughtUp: time.Now()}
		})
	})
	eventually(t, "heartbeats", func() bool { return beats.Load() >= 3 })
}

func TestFailuresAreToldOnceAndWithoutTheURL(t *testing.T) {
	var status atomic.Int64
	h, server, log := newHeart(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/login" {
			w.Header().Set("Location", "/login?back=secret")
			w.WriteHeader(int(status.Load()))
		}
	})
	for _, answer := range []int{http.StatusFound, http.StatusNotFound, http.StatusOK} {
		status.Store(int64(answer))
		if h.beat(t.Context()) != (answer == http.StatusOK) {
			t.Errorf("%d was taken wrongly", answer)
		}
	}
	server.Close()
	if h.beat(t.Context()) {
		t.Error("a monitor that is gone took a beat")
	}
	said := log.String()
	if strings.Count(said, "does not get through") != 2 || !strings.Contains(said, "302 Found") || !strings.Contains(said, "gets through again") ||
		strings.Contains(said, "secret") || strings.Contains(said, "127.0.0.1") {
		t.Errorf("the log has:\n%s", said)
	}
}
