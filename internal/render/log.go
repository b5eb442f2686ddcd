package render

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"
)

// LogHandler writes each record from level Info up as one line for people:
//
//	09:41:07 warning: the broker is away  retry_in=2s
type LogHandler struct {
	mu  *sync.Mutex
	out io.Writer
	// group comes before each key, and attrs before each record's own.
	group, attrs string
}

// NewLogHandler returns a handler that writes to out.
func NewLogHandler(out io.Writer) *LogHandler { return &LogHandler{mu: new(sync.Mutex), out: out} }

// Enabled implements [slog.Handler].
func (h *LogHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

// Handle implements [slog.Handler].
func (h *LogHandler) Handle(_ context.Context, r slog.Record) error {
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
	_, err := fmt.Fprintln(h.out, r.Time.Format(time.TimeOnly), Text(level+r.Message+labelled(" ", attrs)))
	return err
}

// WithAttrs implements [slog.Handler].
func (h *LogHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *h
	with.attrs += formatAttr(h.group, slog.GroupAttrs("", attrs...))
	return &with
}

// WithGroup implements [slog.Handler].
func (h *LogHandler) WithGroup(name string) slog.Handler {
	with := *h
	with.group = joined(".", h.group, name)
	return &with
}

func formatAttr(group string, attr slog.Attr) string {
	key, value := joined(".", group, attr.Key), attr.Value.Resolve()
	text := value.String()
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
		text = value.Duration().Round(time.Millisecond).String()
	case value.Kind() == slog.KindTime:
		text = value.Time().Format(time.RFC3339)
	case text == "" || strings.ContainsAny(text, ` "`):
		text = strconv.Quote(text)
	}
	return " " + key + "=" + text
}
