//go:build linux

package chaos

import (
	"fmt"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// network is the proxies on the way from cellar to some servers.
type network []*toxiproxy.Proxy

func (r *rig) newProxy(listen, server string) *toxiproxy.Proxy {
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), server, listen, server)
	must(r.t, proxy.Start())
	r.t.Cleanup(proxy.Stop)
	return proxy
}

// cut drops every connection, and refuses new ones for a while.
func (r *rig) cut(n network) {
	for _, proxy := range n {
		proxy.Stop()
	}
	r.linger(500 * time.Millisecond)
	for _, proxy := range n {
		must(r.t, proxy.Start())
	}
}

func (r *rig) delay(n network) {
	stream := []string{"upstream", "downstream"}[r.random.IntN(2)]
	r.poison(n, "latency", stream, fmt.Sprintf(`{"latency": %d, "jitter": 50}`, 50+r.random.IntN(1500)))
}

// breakOff ends each connection in the middle of an answer.
func (r *rig) breakOff(n network) {
	r.poison(n, "limit_data", "downstream", fmt.Sprintf(`{"bytes": %d}`, 1+r.random.IntN(600)))
}

// loseAnswers lets requests through and drops what comes back, so that a commit's outcome is unknown.
func (r *rig) loseAnswers(n network) {
	r.poison(n, "timeout", "downstream", fmt.Sprintf(`{"timeout": %d}`, 20+r.random.IntN(200)))
}

// silence leaves the open connections dead without closing them, as a firewall that
// has forgotten them does. New ones work, so the bridge has only to notice.
func (r *rig) silence(n network) {
	added := r.addToxic(n, "timeout", "downstream", `{"timeout": 0}`)
	time.Sleep(300 * time.Millisecond)
	for i, proxy := range n {
		proxy.Toxics.Lock()
		added[i].Toxicity = 0 // A connection looks at this when it opens.
		proxy.Toxics.Unlock()
	}
	r.awaitRecovery()
	r.cure(n)
}

// poison applies one of toxiproxy's toxics for a while.
func (r *rig) poison(n network, kind, stream, attributes string) {
	r.addToxic(n, kind, stream, attributes)
	time.Sleep(300 * time.Millisecond)
	r.linger(700 * time.Millisecond)
	r.cure(n)
}

func (r *rig) addToxic(n network, kind, stream, attributes string) (added []*toxics.ToxicWrapper) {
	for _, proxy := range n {
		toxic, err := proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": %q, "stream": %q, "attributes": %s}`, kind, stream, attributes)))
		must(r.t, err)
		added = append(added, toxic)
	}
	return added
}

func (r *rig) cure(n network) {
	for _, proxy := range n {
		proxy.Toxics.ResetToxics(r.t.Context())
	}
}
