package demo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/internal/config"
)

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}

func TestTheDemoTellsTheStoryAndCleansUp(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a server")
	}
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	var events, guide bytes.Buffer
	var configPath, address string
	err := Run(ctx, Options{
		Program: "/my programs/cellar", Pace: 50 * time.Millisecond, Log: slog.New(slog.DiscardHandler), Guide: &guide,
		Events: writerFunc(func(p []byte) {
			if events.Write(p); configPath != "" || !strings.Contains(events.String(), "not recorded") {
				return
			}
			defer stop()
			configPath = regexp.MustCompile(`'/my programs/cellar' --config (\S+) history T12`).FindStringSubmatch(guide.String())[1]
			if _, err := config.Load(configPath); err != nil {
				t.Errorf("the suggested configuration does not load: %v", err)
			}
			text, _ := os.ReadFile(configPath)
			address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(string(text))
		}),
	})
	if err != nil {
		t.Fatal(err)
	}

	story := `(?s)receive +5,000\.000.*top +40\.000.*sample +2\.000.*rack +58\.000.*adjust +60\.000[^\n]*mara[^\n]*not recorded`
	if !regexp.MustCompile(story).Match(events.Bytes()) {
		t.Fatalf("the story of tank 12 is not in:\n%s", &events)
	}
	if _, err := os.Stat(filepath.Dir(configPath)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the demo's folder is still there: %v", err)
	}
	if conn, err := net.Dial("tcp", address); err == nil {
		conn.Close()
		t.Error("the demo's Postgres still listens")
	}
}
