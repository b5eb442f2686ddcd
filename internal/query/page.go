package query

import (
	"cmp"
	"strconv"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
)

// Paging chooses a page of a reply. A command prints all lines.
type Paging struct {
	Limit  int    `json:"limit,omitempty" flag:"-" zero:"ok" help:"lines a page: 100 unless given and at most 1,000, or in MCP 20 and 100"`
	Cursor string `json:"cursor,omitempty" flag:"-" help:"next_cursor of the page before"`
}

func (p Paging) paging() Paging { return p }

// The lines of a page, usually and at most, and the characters of a note in an agent's.
const (
	usualLines, mostLines           = 100, 1000
	usualAgentLines, mostAgentLines = 20, 100
	agentNote                       = 300
)

// Page says how many lines all pages have, and leads to the next if there is one.
type Page struct {
	Count int    `json:"count" jsonschema:"How many lines all pages have."`
	Next  string `json:"next_cursor,omitempty" jsonschema:"Opaque. It is left out on the last page."`
}

func (s *Site) limit(asked int) (int, error) {
	usual, most := usualLines, mostLines
	if s.surface == Agent {
		usual, most = usualAgentLines, mostAgentLines
	}
	if asked < 0 || asked > most {
		return 0, mistake.Wrong("limit is %d: give 1 to %d, and read on page by page", asked, most)
	}
	return cmp.Or(asked, usual), nil
}

// page cuts a page out of a list. A cursor is the key of a page's first item, so
// that items which come or go before it make the reader skip or repeat nothing.
func page[T any](s *Site, p Paging, items []T, key func(i int) string) ([]T, Page, error) {
	limit, err := s.limit(p.Limit)
	if err != nil {
		return nil, Page{}, err
	}
	first := 0
	for p.Cursor != "" && (first == len(items) || key(first) != p.Cursor) {
		first++
		if first >= len(items) {
			return nil, Page{}, mistake.Wrong("the cursor %.60q is not in this list, which may have changed: begin again without it", p.Cursor)
		}
	}
	end, whole := min(first+limit, len(items)), Page{Count: len(items)}
	if end < len(items) {
		whole.Next = key(end)
	}
	return append([]T{}, items[first:end]...), whole, nil
}

// place is the key of items that have no other.
var place = strconv.Itoa

// note gives what someone typed, for a line. An agent's has no hidden characters,
// and the event itself has the rest.
func (s *Site) note(text string) string {
	if s.surface != Agent {
		return text
	}
	text = show.Text(text)
	if utf8.RuneCountInString(text) > agentNote {
		return string([]rune(text)[:agentNote]) + "…"
	}
	return text
}
