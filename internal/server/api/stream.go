package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/server/auth"
)

const (
	mostStreams = 100
	// mostStreamsEach leaves streams for the others, whatever one token's program does.
	mostStreamsEach = 20
	// keepAliveEvery keeps proxies from closing a quiet stream.
	keepAliveEvery = 15 * time.Second
	// writeWithin is how long a client may leave an event unread.
	writeWithin = time.Minute
	// recheckEvery is how many events of a backlog are sent on one look at the token.
	recheckEvery = 256
)

// streamCount counts the open streams, in all and by the name of their token.
type streamCount struct {
	mu     sync.Mutex
	all    int
	byName map[string]int
}

func (c *streamCount) open(name string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.byName[name] >= mostStreamsEach:
		return fmt.Errorf("%d streams are open with this token, which is the most", mostStreamsEach)
	case c.all >= mostStreams:
		return fmt.Errorf("%d streams are open, which is the most", mostStreams)
	}
	c.all++
	c.byName[name]++
	return nil
}

func (c *streamCount) close(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all--
	c.byName[name]--
	if c.byName[name] == 0 {
		delete(c.byName, name)
	}
}

// start returns the last event that the client has: unless it says, the ledger's last.
func (a *API) start(r *http.Request) (int64, error) {
	values, err := readQuery(r)
	if err := cmp.Or(err, query.CheckNames(values, []string{"after"})); err != nil {
		return 0, err
	}
	if err := a.site.CatchUp(r.Context()); err != nil {
		return 0, err
	}
	last := a.site.Store.Head().Seq
	// A client that reconnects by itself sends its first URL again, so the header goes first.
	text := cmp.Or(r.Header.Get("Last-Event-ID"), values.Get("after"))
	if text == "" {
		return last, nil
	}
	after, err := wholeNumber("after", text)
	return after, cmp.Or(err, query.CheckAfter(after, last))
}

// stream sends server-sent events, each with its seq for an id.
func (a *API) stream(w http.ResponseWriter, r *http.Request) {
	user, _ := auth.From(r.Context())
	if err := a.feed.streams.open(user.Name); err != nil {
		Fail(w, http.StatusTooManyRequests, fmt.Sprintf("%s: close one, or page through %s/events", err, Prefix))
		return
	}
	defer a.feed.streams.close(user.Name)
	sent, err := a.start(r)
	if err != nil {
		a.refuse(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return
	}
	control := http.NewResponseController(w)
	errOver := errors.New("the stream is over")
	send := func(format string, args ...any) error {
		_ = control.SetWriteDeadline(time.Now().Add(writeWithin)) // Without one, the write fails or succeeds by itself.
		if _, err := fmt.Fprintf(w, format, args...); err != nil {
			return errOver
		}
		return nil
	}
	// An id alone is no event, but lets a client resume before it has had one.
	for err = send("retry: 2000\nid: %d\n\n", sent); err == nil && a.admitted(r); {
		grown := a.feed.next()
		err = a.site.Store.Since(sent, func(e projection.Entry) error {
			if r.Context().Err() != nil || e.Seq%recheckEvery == 0 && !a.admitted(r) {
				return errOver
			}
			text, err := json.Marshal(e.Event)
			sent = e.Seq
			if err != nil {
				return err
			}
			return send("id: %d\ndata: %s\n\n", e.Seq, a.site.Config.Unit.AddToJSON(text))
		})
		if err != nil || control.Flush() != nil {
			break
		}
		select {
		case <-grown:
		case <-time.After(keepAliveEvery):
			err = send(":\n\n")
		case <-a.feed.ended:
			return
		case <-r.Context().Done():
			return
		}
	}
	if err != nil && !errors.Is(err, errOver) {
		a.site.Logger.Error("a stream of events failed", "cause", err)
	}
}
