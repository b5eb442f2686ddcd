// Package logline writes a program's log for people.
package logline

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/show"
)

// Handler writes each record from level Info up as one line for people:
//
//	09:41:07 warning: the broker is away  retry_in=2s
type Handler struct {
	mu  *sync.Mutex
	out io.Writer
	// group comes before each key, and attrs before each record's own.
	group, attrs string
}

// New returns a handler that writes to out.
func New(out io.Writer) *Handler { return &Handler{mu: new(sync.Mutex), out: out} }

// Enabled implements [slog.Handler].
func (h *Handler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

// Handle implements [slog.Handler].
func (h *Handler) Handle(_ context.Context, r slog.Record) error {
	level, attrs := "", h.attrs
	switch {
	case r.Level >= slog.LevelError:
		level = "error: "
	case r.Level >= slog.LevelWarn:
		level = "warning: "
	}
	for attr := range r.Attrs {
		attrs += formatAttr(h.group, attr)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	_, err := fmt.Fprintln(h.out, r.Time.Format(time.TimeOnly), show.Text(strings.TrimRight(level+r.Message+" "+attrs, " ")))
	return err
}

// WithAttrs implements [slog.Handler].
func (h *Handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	with.attrs += formatAttr(h.group, slog.GroupAttrs("", attrs...))
	return &with
}

// WithGroup implements [slog.Handler].
func (h *Handler) WithGroup(name string) slog.Handler {
	with := *h
	with.group = strings.Trim(h.group+"."+name, ".")
	return &with
}

func formatAttr(group string, attr slog.Attr) string {
	key, value := strings.Trim(group+"."+attr.Key, "."), attr.Value.Resolve()
	shown := value.String()
	switch {
	case value.Kind() == slog.KindGroup:
		var members strings.Builder
		for _, member := range value.Group() {
			members.WriteString(formatAttr(key, member))
		}
		return members.String()
	case attr.Key == "":
		return ""
	case value.Kind() == slog.KindDuration:
		shown = value.Duration().Round(time.Millisecond).String()
	case value.Kind() == slog.KindTime:
		shown = value.Time().Format(time.RFC3339)
	case shown == "" || strings.ContainsAny(shown, ` "`):
		shown = strconv.Quote(shown)
	}
	return " " + key + "=" + shown
}
