package demo

import (
	"slices"
	"time"

	"github.com/cellarledger/cellarledger/internal/dev/sim/app"
	"github.com/cellarledger/cellarledger/internal/dev/sim/cellar"
)

// A script is the app's transactions without end: the opening rows, the story of
// tank 12, and then a small cellar's work. It is the same in every run but for
// its times, so a restart only needs to know how many steps were done.
type script struct {
	winery  *cellar.Cellar
	app     *app.App
	opening []app.Statement
	queue   []cellar.Entry
	jobTime time.Time
	steps   int
}

func newScript() *script {
	s := &script{winery: cellar.New(cellar.Options{Seed: 1, Tanks: 11, Barrels: 16}), queue: story()}
	s.app, s.opening = app.New(app.Tanks, slices.Concat(storyBooks(), s.winery.Books()))
	return s
}

// next returns one transaction, and whether it changes a volume.
func (s *script) next(now time.Time) (statements []app.Statement, visible bool) {
	s.steps++
	if s.steps == 1 {
		return s.opening, false
	}
	for len(s.queue) == 0 {
		s.queue = s.winery.Day()
	}
	entry := &s.queue[0]
	s.queue = s.queue[1:]
	if entry.Act == cellar.Enter {
		s.jobTime = now
	}
	entry.Done, entry.Ready = s.jobTime, now
	return s.enter(entry), slices.ContainsFunc(entry.Legs, func(l cellar.Leg) bool { return l.Before != l.After })
}

// enter leaves three jobs in ten unlogged, for the bridge to work out.
func (s *script) enter(entry *cellar.Entry) []app.Statement {
	work := s.app.Enter(entry, entry.Job%10 < 7)
	return work.Statements()
}
