package demo

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

const day = 24 * time.Hour

// Vintage is how many days ago the last harvest began that is over a year old. A
// past of that length has the simulated seasons at the right time of year.
func Vintage(now time.Time) int {
	began := cellar.Opened.AddDate(now.Year()-cellar.Opened.Year(), 0, 0)
	for began.AddDate(1, 0, 0).After(now) {
		began = began.AddDate(-1, 0, 0)
	}
	return int(now.Sub(began) / day)
}

// storyDays are how many days ago each step of the story was, up to its dip.
var storyDays = []int{12, 8, 6, 3, 1}

// A clock lets the bridge see each commit of the past at its simulated time.
type clock struct {
	start time.Time

	mu      sync.Mutex
	moments []moment
}

// moment is the simulated time from a real one on. If it is zero, the present has begun.
type moment struct{ from, simulated time.Time }

func (c *clock) set(simulated time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moments = append(c.moments, moment{time.Now().Round(0), simulated})
}

// read takes a time of the database, which runs on this machine.
func (c *clock) read(t time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch n := sort.Search(len(c.moments), func(i int) bool { return c.moments[i].from.After(t) }); {
	case n == 0:
		return c.start
	case c.moments[n-1].simulated.IsZero():
		return t
	default:
		return c.moments[n-1].simulated
	}
}

// playPast commits the work of so many days as fast as the bridge can see it, with the
// story among the last of them. The story's dip comes last of all.
func (p *player) playPast(ctx context.Context, days int, c *clock, polls *pacer) error {
	story, shift, at := p.script.queue, c.start.Sub(cellar.Opened), c.start
	p.script.queue = nil
	for ago := days; ago > 0; ago-- {
		entries := p.script.winery.Day()
		for len(story) > 0 && storyDays[len(storyDays)-len(story)] >= ago {
			afternoon := cellar.Opened.AddDate(0, 0, days-ago).Add(15 * time.Hour)
			story[0].Done, story[0].Ready = afternoon, afternoon
			entries, story = append(entries, story[0]), story[1:]
		}
		for _, entry := range entries {
			entry.Done, entry.Ready = entry.Done.Add(shift), entry.Ready.Add(shift)
			// Each entry keeps a pairing window to itself.
			at = slices.MaxFunc([]time.Time{at.Add(2 * time.Second), entry.Ready}, time.Time.Compare)
			var transaction strings.Builder
			for _, statement := range p.script.enter(&entry) {
				transaction.WriteString(statement.SQL() + ";\n")
			}
			c.set(at)
			polls.once(ctx) // It shows that the last entry's window is over.
			if _, err := p.db.ExecContext(ctx, transaction.String()); err != nil {
				return fmt.Errorf("the simulated app could not save its work: %w", err)
			}
			polls.once(ctx)
		}
	}
	c.set(time.Time{})
	polls.release()
	return nil
}
