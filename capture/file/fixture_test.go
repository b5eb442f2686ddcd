package file

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const fiveTanks = "Tank;Litres\nT1;100\nT2;200\nT3;300\nT4;400\nT5;500\n"

// desk is a folder in which people save files, with a ledger's checkpoint.
type desk struct {
	*testing.T
	url      string
	settings Settings
	tables   []capture.Selection
	at       capture.Checkpoint
	log      bytes.Buffer
	// clock is the time of the next save. It is long past, so that no file needs to settle.
	clock time.Time
}

func newDesk(t *testing.T, url string) *desk {
	columns := map[string]Column{"Tank": {Use: Name}, "Litres": {Use: Amount, Unit: "L"}, "Date": {Use: Time}, "Temp": {Use: Figure, Unit: "C"}}
	return &desk{
		T: t, url: url, clock: time.Now().Add(-24 * time.Hour).Truncate(time.Second),
		tables: []capture.Selection{{Table: "stock", Columns: []string{"Tank", "Litres"}, Key: []string{"Tank"}}},
		settings: Settings{Dir: t.TempDir(), Every: time.Millisecond, Layout: func(string, func(string) bool) Layout {
			return Layout{Key: []string{"Tank"}, Columns: columns}
		}},
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.settings.Dir, name) }

func (d *desk) save(name, text string) {
	d.Helper()
	d.clock = d.clock.Add(5 * time.Minute)
	must(d.T, os.WriteFile(d.path(name), []byte(text), 0o600))
	must(d.T, os.Chtimes(d.path(name), d.clock, d.clock))
}

// source is a new one each time, as after a restart, and gives up at once.
func (d *desk) source() *Source {
	d.Helper()
	s, err := Open(capture.Options{URL: d.url, Log: slog.New(slog.NewTextHandler(&d.log, nil))}, d.settings)
	must(d.T, err)
	s.feed.Patience = time.Nanosecond
	return s
}

// snapshot returns the rows, or the error's text.
func (d *desk) snapshot() string {
	var rows []capture.Change
	tick, err := d.source().Snapshot(d.Context(), d.tables, func(row capture.Change) error {
		rows = append(rows, row)
		return nil
	})
	if err != nil {
		return err.Error()
	}
	d.at, d.at.Notes = tick.Checkpoint, tick.Notes
	return strings.ReplaceAll(spell(rows), "+", "")
}

func (d *desk) stream(s *Source) capture.Stream {
	d.Helper()
	stream, err := s.Stream(d.Context(), d.tables, d.at)
	must(d.T, err)
	return stream
}

// drain returns the transactions up to the end or an error, and then that error's text.
func (d *desk) drain(ctx context.Context, stream capture.Stream) string {
	var said []string
	for batch := (capture.Batch{}); !batch.CaughtUp; {
		var err error
		if batch, err = stream.Next(ctx); err != nil {
			return strings.Join(append(said, err.Error()), " | ")
		}
		d.at.Position, d.at.Memory = batch.Checkpoint.Position, batch.Checkpoint.Memory
		maps.Copy(d.at.Notes, batch.Notes)
		if len(batch.Changes) > 0 {
			said = append(said, spell(batch.Changes))
		}
	}
	return strings.Join(said, " | ")
}

func (d *desk) catchUp() string { return d.drain(d.Context(), d.stream(d.source())) }

// spell gives changes as +T1=100 for an insert, T1=90 for an update and -T1 for a delete.
func spell(changes []capture.Change) string {
	var words []string
	for _, c := range changes {
		var values []string
		for _, v := range slices.Concat(c.Old, c.New) {
			if v.Type != capture.Missing {
				values = append(values, v.Text)
			}
		}
		words = append(words, map[capture.Op]string{capture.Insert: "+", capture.Delete: "-"}[c.Op]+strings.Join(values, "="))
	}
	return strings.Join(words, " ")
}

func (d *desk) is(got, want string) {
	d.Helper()
	if got != want {
		d.Errorf("got  %s\nwant %s", got, want)
	}
}

func (d *desk) says(got, phrase string) {
	d.Helper()
	if !strings.Contains(got, phrase) {
		d.Errorf("got %q, want it to say %q", got, phrase)
	}
}
