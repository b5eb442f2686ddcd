package monitor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/wait"
	"github.com/cellarledger/cellarledger/internal/bridge"
)

const (
	// freshFor is how long after the end of the source's log a bridge counts as
	// keeping up. One that does is there several times a second.
	freshFor = 5 * time.Second
	// beatWithin is how long a beat may take, and how soon one that failed is repeated.
	beatWithin = 10 * time.Second
)

// heartbeat calls a URL while the bridge keeps up. Whoever has the URL can hide an
// outage, so no part of it reaches the log.
type heartbeat struct {
	url   *url.URL
	every time.Duration
	log   *slog.Logger
	// told is the failure that was last logged.
	told string
}

func (h *heartbeat) run(ctx context.Context, read func() bridge.Status) {
	for rest := time.Duration(0); wait.For(ctx, rest) == nil; {
		switch signs := read(); {
		case !signs.Writer || time.Since(signs.CaughtUp) > freshFor:
			rest = time.Second
		case h.beat(ctx):
			rest = h.every
		default:
			rest = min(h.every, beatWithin)
		}
	}
}

// beat reports whether the monitor took the call.
func (h *heartbeat) beat(ctx context.Context) bool {
	err := h.call(ctx)
	switch {
	case ctx.Err() != nil:
	case err == nil && h.told != "":
		h.told = ""
		h.log.Info("the heartbeat gets through again")
	case err != nil && h.told == "":
		h.told = strings.ReplaceAll(err.Error(), h.url.Hostname(), "its host")
		h.log.Warn("the heartbeat does not get through; check monitoring.heartbeat_url and the network", "cause", h.told)
	}
	return err == nil
}

// call does not use a client, whose errors quote the URL and which would follow a
// redirect to some login page, and take that for success.
func (h *heartbeat) call(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, beatWithin)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, h.url.String(), nil)
	if err != nil {
		return errors.Unwrap(err)
	}
	if user := h.url.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	request.Header.Set("User-Agent", "cellar")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
