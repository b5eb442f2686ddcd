package debezium

import (
	"slices"
	"strconv"
	"strings"
)

// mostServers bounds the servers that a mark names.
const mostServers = 16

// newServer reports whether a change was made on a server that had made none. Servers
// that take turns, as in a ring of replicas, are each new only once.
func (m *mark) newServer(e *event) bool {
	return e.place.server != 0 && len(m.Servers) > 0 && !slices.Contains(m.Servers, e.place.server)
}

func (m *mark) noteServer(e *event) {
	if id := e.place.server; id != 0 {
		others := slices.DeleteFunc(m.Servers, func(other int64) bool { return other == id })
		m.Servers = slices.Concat(others[max(0, len(others)+1-mostServers):], []int64{id})
	}
}

// loggedAgain reports whether a change at a later place is of a transaction that was
// passed. A replica logs its primary's changes at places of its own, but under the
// primary's server id and GTIDs. One server's GTIDs rise, and none spans two files.
func (m *mark) loggedAgain(e *event) bool {
	if len(m.Servers) == 0 || m.Servers[len(m.Servers)-1] != e.place.server || e.source.text("gtid") == "" {
		return false
	}
	origin, n := splitGTID(e.place.Transaction)
	lastOrigin, last := splitGTID(m.Transaction)
	return origin == lastOrigin && (n < last || n == last && e.place.Major[0] != m.Major[0])
}

// splitGTID takes the number off MySQL's uuid:7 or MariaDB's 0-1-7.
func splitGTID(gtid string) (origin string, n uint64) {
	at := strings.LastIndexAny(gtid, ":-") + 1
	n, _ = strconv.ParseUint(gtid[at:], 10, 64)
	return gtid[:at], n
}
