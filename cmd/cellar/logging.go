package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/pflag"

	"github.com/cellarledger/cellarledger/internal/base/logline"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
)

// logFlags say what is logged, how and where.
type logFlags struct{ format, level, file string }

func (f *logFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.format, "log-format", "text", "write the log in this `FORMAT`: text or json")
	flags.StringVar(&f.level, "log-level", "info", "log from this `LEVEL` up: info, warn or error")
	flags.StringVar(&f.file, "log-file", "", "append the log to this `FILE`, in place of standard error")
}

// startLog gives the app the log that its flags ask for. A file stays open until
// the process ends, so that it also takes the error that ends it.
func (a *app) startLog(f logFlags) error {
	level, known := map[string]slog.Level{"info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}[f.level]
	switch {
	case !known:
		return mistake.Wrong("--log-level %.40q is none of info, warn and error", f.level)
	case f.format != "text" && f.format != "json":
		return mistake.Wrong("--log-format %.40q is neither text nor json", f.format)
	}
	out := a.stderr
	if f.file != "" {
		file, err := os.OpenFile(f.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return mistake.Wrong("--log-file: %w", err)
		}
		out = file
	}
	var handler slog.Handler = logline.New(out)
	if f.format == "json" {
		handler = slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: spellDuration})
	}
	// The app's logger is the process's too, unless a test runs several apps at once.
	wasDefault := slog.Default() == a.log
	a.log, a.logsFailure = slog.New(leveled{handler, level}), f.format == "json" || f.file != ""
	if wasDefault {
		slog.SetDefault(a.log)
	}
	return nil
}

// spellDuration writes 1.5s, where JSON would have a count of nanoseconds.
func spellDuration(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindDuration {
		return slog.String(attr.Key, attr.Value.Duration().String())
	}
	return attr
}

// leveled drops the records below a level.
type leveled struct {
	slog.Handler
	least slog.Level
}

func (l leveled) Enabled(_ context.Context, level slog.Level) bool { return level >= l.least }
func (l leveled) WithAttrs(attrs []slog.Attr) slog.Handler {
	return leveled{l.Handler.WithAttrs(attrs), l.least}
}
func (l leveled) WithGroup(name string) slog.Handler {
	return leveled{l.Handler.WithGroup(name), l.least}
}
