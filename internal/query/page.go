package query

import (
	"strconv"
	"unicode/utf8"

	"github.com/cellarledger/cellarledger/internal/render"
)

// Paging chooses a page.
type Paging struct {
	Limit  int    `json:"limit,omitempty" jsonschema:"Lines a page: 20 unless given, at most 100"`
	Cursor string `json:"cursor,omitempty" jsonschema:"next_cursor of the page before"`
}

// Page says how many lines all pages have, and leads to the next if there is one.
type Page struct {
	Count int    `json:"count"`
	Next  string `json:"next_cursor,omitempty"`
}

func (s *Site) limit(asked int) (int, error) {
	if asked < 0 || asked > s.size.most {
		return 0, mistake("limit is %d: give 1 to %d, and read on page by page", asked, s.size.most)
	} else if asked == 0 {
		return s.size.usual, nil
	}
	return asked, nil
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
			return nil, Page{}, mistake("the cursor %.60q is not in this list, which may have changed: begin again without it", p.Cursor)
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

// note gives what someone typed, for a line. A brief one has no hidden characters,
// and the event itself has the rest.
func (s *Site) note(text string) string {
	if s.size.note == 0 {
		return text
	}
	text = render.Text(text)
	if utf8.RuneCountInString(text) > s.size.note {
		return string([]rune(text)[:s.size.note]) + "…"
	}
	return text
}
