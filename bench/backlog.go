package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/cellarledger/cellarledger/bench/internal/process"
	"github.com/cellarledger/cellarledger/internal/dev/servers"
)

// backlog is a workload that is written once, and drained by a reader of each
// entrant for each repeat. The entrants take turns, so that all meet the same noise.
type backlog struct {
	engine   servers.Engine
	workload workload
	entrants []entrant
	repeats  int
	// restart adds one more job afterwards, which each reader is started again for.
	restart bool
}

// drainage is what it took an entrant to drain a backlog.
type drainage struct {
	process.Cost
	restart time.Duration
}

// run prints a table, and returns each entrant's medians.
func (b backlog) run(ctx context.Context, r *rig) (medians []drainage, err error) {
	err = r.stage(ctx, b.engine, nil, b.workload, func(s *scene) error {
		title := fmt.Sprintf("%s, on %s", b.workload, s.server.Engine)
		progress("writing %s", title)
		drained, err := b.play(ctx, s)
		if err == nil {
			medians = b.print(title, drained)
		}
		return err
	})
	return medians, err
}

func (b backlog) play(ctx context.Context, s *scene) ([][]drainage, error) {
	readers, drained := make([]reader, b.repeats*len(b.entrants)), make([][]drainage, len(b.entrants))
	inTurn := func(step func(turn, entrant int) error) error {
		for turn := range readers {
			if err := step(turn, turn%len(b.entrants)); err != nil {
				return fmt.Errorf("%s: %w", b.entrants[turn%len(b.entrants)].name, err)
			}
		}
		return nil
	}
	err := inTurn(func(turn, entrant int) (err error) {
		readers[turn], err = b.entrants[entrant].attach(ctx, s)
		return err
	})
	if err == nil {
		err = b.workload.write(ctx, s.db)
	}
	if err != nil {
		return nil, err
	}

	err = inTurn(func(turn, entrant int) error {
		// What earlier turns left in the page cache must not be written in this one's time.
		if err := exec.CommandContext(ctx, "sync").Run(); err != nil {
			return err
		}
		c, err := readers[turn].drain(ctx, b.workload.jobs)
		drained[entrant] = append(drained[entrant], drainage{Cost: c})
		progress("%s: %.2f s", b.entrants[entrant].name, c.Wall.Seconds())
		return err
	})
	all := b.workload
	if err == nil && b.restart {
		all.jobs++
		if err = all.do(ctx, s.db, all.jobs, all.jobs); err != nil {
			return nil, err
		}
		err = inTurn(func(turn, entrant int) error {
			c, err := readers[turn].drain(ctx, 1)
			drained[entrant][turn/len(b.entrants)].restart = c.Wall
			progress("%s: restarted in %s ms", b.entrants[entrant].name, millis(c.Wall))
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	progress("checking every output")
	return drained, checkAll(ctx, readers, all)
}

func (b backlog) print(title string, drained [][]drainage) (medians []drainage) {
	rows := [][]string{{"READER", "SECONDS", "CPU SECONDS", "PEAK MB", "RESTART MS", "EACH REPEAT"}}
	for i, repeats := range drained {
		var m drainage
		m.Wall = median(repeats, func(d drainage) time.Duration { return d.Wall })
		m.CPU = median(repeats, func(d drainage) time.Duration { return d.CPU })
		m.PeakBytes = median(repeats, func(d drainage) int64 { return d.PeakBytes })
		m.restart = median(repeats, func(d drainage) time.Duration { return d.restart })
		var each []string
		for _, d := range repeats {
			each = append(each, shown("%.2f", d.Wall.Seconds()))
		}
		medians, rows = append(medians, m), append(rows, []string{
			b.entrants[i].name, shown("%.2f", m.Wall.Seconds()), shown("%.1f", m.CPU.Seconds()),
			shown("%.0f", ratio(m.PeakBytes, megabyte)), millis(m.restart), strings.Join(each, " "),
		})
	}
	printTable(os.Stdout, title, rows)
	return medians
}
