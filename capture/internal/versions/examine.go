package versions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cellarledger/cellarledger/capture"
)

// Examine is the part of [capture.Source.Check] that all such sources share: it reads
// a version, and adds to health what a stream would make of it. BehindBytes is the
// size of the changes that wait.
func (f *Feed) Examine(ctx context.Context, tables []capture.Selection, at capture.Checkpoint, health *capture.Health) {
	add := func(topic string, verdict capture.Verdict, found, fix string) {
		health.Checks = append(health.Checks, capture.Check{Topic: topic, Verdict: verdict, Found: found, Fix: fix})
	}
	health.BehindBytes = -1
	if len(tables) == 0 {
		return
	}
	r, err := f.try(ctx, tables, at)
	if _, gap := errors.AsType[*capture.GapError](err); gap {
		add("position", capture.Fail, err.Error(), "run `cellar resync`")
		return
	} else if err != nil {
		add("tables", capture.Fail, err.Error(), "")
		return
	}
	health.Server, health.Checks = cmp.Or(r.Server, health.Server), append(health.Checks, r.Checks...)
	rows := 0
	for _, t := range r.tables {
		rows += len(t.now)
		if (t.ChangesOnly || t.Latest) && f.Recent > 0 && len(t.now) > f.Recent && newest(t.now, 1) == "" {
			add("history", capture.Warn, fmt.Sprintf("the key of %s is not one number, so each reading takes all its %d rows, and %d are the most",
				t.Table, len(t.now), mostRows), "archive old rows in time, or capture from the log")
		}
	}
	if !r.Unchanged {
		add("tables", capture.Pass, fmt.Sprintf("a reading takes %d rows and %s", rows, r.took.Round(time.Millisecond)), "")
	}
	if at.Position == "" {
		return
	}
	health.BehindBytes = 0
	for _, change := range r.step().changes {
		for _, row := range []capture.Row{change.Old, change.New} {
			for _, value := range row {
				health.BehindBytes += int64(1 + len(value.Text))
			}
		}
	}
}

func (f *Feed) try(ctx context.Context, tables []capture.Selection, at capture.Checkpoint) (r *reading, err error) {
	s := &state{}
	if at.Position != "" {
		if s, err = load(at); err != nil {
			return nil, err
		}
	}
	if r, err = f.read(ctx, s, tables, false); err != nil || r.More {
		return r, err
	}
	return r, r.emptied()
}
