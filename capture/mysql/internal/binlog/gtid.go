package binlog

import (
	"slices"
	"strconv"
	"strings"
)

// GTID names a transaction on every server that has it.
type GTID struct {
	// Origin is what numbers its transactions: in MySQL a server's UUID with any
	// tag, in MariaDB a replication domain.
	Origin string
	// Server is the id of the MariaDB server that ran it. MySQL has none.
	Server string
	Number uint64
}

func mariaDBGTID(domain, server, number uint64) GTID {
	return GTID{Origin: strconv.FormatUint(domain, 10), Server: strconv.FormatUint(server, 10), Number: number}
}

// IsZero reports whether the transaction has no GTID.
func (g GTID) IsZero() bool { return g.Origin == "" }

// String spells the GTID as its server does.
func (g GTID) String() string {
	if g.Server != "" {
		return g.Origin + "-" + g.Server + "-" + strconv.FormatUint(g.Number, 10)
	}
	return g.Origin + ":" + strconv.FormatUint(g.Number, 10)
}

// Follows reports whether g is the very next transaction of the same origin.
func (g GTID) Follows(earlier GTID) bool {
	earlier.Number++
	return g == earlier
}

// Sibling returns the GTID that text spells, if it differs from g only in its number.
func (g GTID) Sibling(text string) (GTID, bool) {
	g.Number, _ = strconv.ParseUint(text[strings.LastIndexAny(text, ":-")+1:], 10, 64)
	return g, g.String() == text
}

// GTIDSet holds, for each origin, sorted spans of numbers that do not touch.
type GTIDSet map[string][]span

// A span is a first and a last number.
type span [2]uint64

// Add puts a transaction into the set. MariaDB's numbers may skip, so each
// stands for all of its domain up to it.
func (s GTIDSet) Add(g GTID) { s.AddRun(g, g) }

// AddRun adds two transactions of one origin, and all between them.
func (s GTIDSet) AddRun(first, last GTID) {
	switch {
	case last.IsZero():
	case last.Server != "":
		s.add(last.Origin, span{0, last.Number})
	default:
		s.add(last.Origin, span{first.Number, last.Number})
	}
}

// AddAll puts another set's transactions into this one.
func (s GTIDSet) AddAll(other GTIDSet) {
	for origin, spans := range other {
		for _, added := range spans {
			s.add(origin, added)
		}
	}
}

func (s GTIDSet) add(origin string, added span) {
	spans := s[origin]
	from := 0
	for from < len(spans) && spans[from][1]+1 < added[0] {
		from++
	}
	to := from
	for ; to < len(spans) && spans[to][0] <= added[1]+1; to++ {
		added = span{min(added[0], spans[to][0]), max(added[1], spans[to][1])}
	}
	s[origin] = slices.Replace(spans, from, to, added)
}

// Has reports whether the transaction is in the set.
func (s GTIDSet) Has(g GTID) bool { return s.has(g.Origin, span{g.Number, g.Number}) }

// HasAll reports whether all of another set is in this one.
func (s GTIDSet) HasAll(other GTIDSet) bool {
	for origin, spans := range other {
		for _, wanted := range spans {
			if !s.has(origin, wanted) {
				return false
			}
		}
	}
	return true
}

func (s GTIDSet) has(origin string, wanted span) bool {
	return slices.ContainsFunc(s[origin], func(held span) bool { return held[0] <= wanted[0] && wanted[1] <= held[1] })
}
