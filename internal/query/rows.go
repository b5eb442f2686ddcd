package query

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/render"
)

// Rows is a reply whose lines are those that the command prints with --json.
type Rows struct {
	Stamp
	Notes []string          `json:"notes,omitempty" jsonschema:"What to know beside the figures."`
	Rows  []json.RawMessage `json:"rows" jsonschema:"The lines that the question's command prints as JSON."`
	Page
}

// agentRowBytes is the most that an agent gets in one page of rows.
const agentRowBytes = 256 << 10

// rows is the reply of a question that needs no shape of its own.
func rows[P interface{ paging() Paging }, A Answer](ctx context.Context, s *Site, p P, a A) (Rows, error) {
	return rowsWhere(ctx, s, p.paging(), a, func(json.RawMessage) bool { return true })
}

func rowsWhere(ctx context.Context, s *Site, p Paging, a Answer, wanted func(json.RawMessage) bool) (Rows, error) {
	r := Rows{Stamp: s.stamp}
	var printed bytes.Buffer
	err := a.Print(ctx, Printer{
		Output: s.Output(&printed, render.JSON),
		Say:    func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) },
	})
	if err != nil {
		return r, err
	}
	var all []json.RawMessage
	for line := range bytes.Lines(printed.Bytes()) {
		if wanted(line) {
			all = append(all, line)
		}
	}
	r.Rows, r.Page, err = page(s, p, all, place)
	size := 0
	for _, row := range r.Rows {
		size += len(row)
	}
	if s.surface == Agent && size > agentRowBytes {
		return r, mistake.Wrong("this page has over %d KiB: ask for fewer lines with limit, or for shorter ones", agentRowBytes>>10)
	}
	return r, err
}
