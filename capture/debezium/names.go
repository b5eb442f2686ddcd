package debezium

import (
	"fmt"
	"slices"
	"strings"
)

// prefix is a connector's topic.prefix. A table's topic is that, a dot, and the
// table's full name: schema.table, database.table or database.schema.table.
type prefix string

func (p prefix) transactions() string { return string(p) + ".transaction" }
func (p prefix) heartbeats() string   { return "__debezium-heartbeat." + string(p) }

// table returns the full name of a topic's table, or "" if it is no table's topic.
func (p prefix) table(topic string) string {
	if name, ok := strings.CutPrefix(topic, string(p)+"."); ok && strings.Contains(name, ".") {
		return name
	}
	return ""
}

// catalog is the topics of a connector's tables, in order.
type catalog struct {
	prefix prefix
	topics []string
}

func (p prefix) catalog(topics []string) catalog {
	topics = slices.DeleteFunc(topics, func(topic string) bool { return p.table(topic) == "" })
	slices.Sort(topics)
	return catalog{p, topics}
}

// find returns a table's topic, or "" if it has none. The name may leave out the
// database and schema, if there is no choice or one is the usual.
func (c catalog) find(name string) (string, error) {
	var found, usual []string
	for _, topic := range c.topics {
		if table := c.prefix.table(topic); names(name, table) {
			found = append(found, topic)
			if names("public."+name, table) || names("dbo."+name, table) {
				usual = append(usual, topic)
			}
		}
	}
	switch {
	case len(found) == 0:
		return "", nil
	case len(found) == 1:
		return found[0], nil
	case len(usual) == 1:
		return usual[0], nil
	}
	return "", fmt.Errorf("table %s may be that of topic %s or %s: give its full name, such as %s", name, found[0], found[1], c.prefix.table(found[0]))
}

// tables returns each table by the shortest name that finds it.
func (c catalog) tables() (tables []string) {
	for _, topic := range c.topics {
		name := topic[strings.LastIndexByte(topic, '.')+1:]
		if found, _ := c.find(name); found != topic {
			name = c.prefix.table(topic)
		}
		tables = append(tables, name)
	}
	return tables
}

// names reports whether a name is a full one, or its end from a dot on.
func names(name, full string) bool {
	rest, ok := strings.CutSuffix(asTopic(full), asTopic(name))
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// asTopic replaces what a topic's name cannot have, as Debezium does.
func asTopic(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
