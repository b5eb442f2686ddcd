package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/vocabulary"
)

// An entry is an item of one of the file's lists. What has no value is left out.
type entry struct{ settings []setting }

type setting struct {
	// value is YAML. It is empty where there are nested settings.
	key, value string
	nested     []setting
	// remark goes after the value, and doubts before the key.
	remark string
	doubts []string
}

func (e *entry) text(key, value string) {
	if value != "" {
		e.settings = append(e.settings, setting{key: key, value: scalar(value)})
	}
}

// field takes nil for none.
func (e *entry) field(key string, c *column) {
	if c != nil {
		e.text(key, c.expr)
	}
}

// filter adds the condition on which rows count, and the evidence for it.
func (e *entry) filter(hidden []*condition) {
	if len(hidden) == 0 {
		return
	}
	e.text("where", noneOf(hidden))
	e.remark(strings.Join(slices.Compact(collect(hidden, func(k *condition) string { return cmp.Or(k.why, "only so does the log add up") })), "; "))
}

func entries[T any](items []T, entryOf func(T) *entry) []*entry {
	return filter(collect(items, entryOf), func(e *entry) bool { return e != nil })
}

func (e *entry) constant(key, value string) {
	if value != "" {
		e.settings = append(e.settings, setting{key: key, value: "{value: " + value + "}"})
	}
}

func (e *entry) nest(key string, nested []setting) {
	if len(nested) > 0 {
		e.settings = append(e.settings, setting{key: key, nested: nested})
	}
}

// remark explains the last setting.
func (e *entry) remark(text string) { e.settings[len(e.settings)-1].remark = text }

// doubt asks a person to check the last setting.
func (e *entry) doubt(format string, args ...any) {
	last := &e.settings[len(e.settings)-1]
	last.doubts = append(last.doubts, fmt.Sprintf(format, args...))
}

// rows names an entry's table and, if that has no primary key, guesses one.
func (e *entry) rows(t *table) {
	e.text("table", t.name)
	if t.keys != nil {
		return
	}
	key := t.where(named(vocabulary.Key), (*column).unique)
	if len(key) == 0 {
		key = t.where(func(c *column) bool {
			return c.target != nil || c.isTime() && !c.words.Has(vocabulary.Changed, endings.goneAt)
		})
	}
	var names []string
	for _, c := range key {
		names = append(names, doubleQuoted(literally(c.name)))
	}
	if len(names) > 0 {
		e.settings = append(e.settings, setting{key: "key", value: "[" + strings.Join(names, ", ") + "]"})
	}
	e.doubt("%s has no primary key. `key` must name columns that tell its rows apart.", t.name)
}

func columnNames(columns []*column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return some(names)
}

// some lists the first few of many.
func some(items []string) string {
	const shown = 12
	switch {
	case len(items) == 0:
		return "nothing"
	case len(items) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
