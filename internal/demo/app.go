package demo

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/cellarledger/cellarledger/internal/base/wait"
)

// Pace is the time between two jobs that lets a person read along.
const Pace = 1500 * time.Millisecond

// RunApp plays the cellar app on a Postgres, MySQL or SQLite database until ctx ends,
// which is no error. It creates its tables, or carries on where it left them.
func RunApp(ctx context.Context, url string, pace time.Duration, log *slog.Logger) error {
	p, err := newPlayer(ctx, url, pace)
	if err != nil {
		return unlessEnded(ctx, err)
	}
	defer p.db.Close()
	log.Info("the simulated cellar app is at work", "transactions_so_far", p.script.steps)
	// A bridge that starts alongside gets time to open its ledger before the story.
	if p.script.steps == 1 && wait.For(ctx, 4*pace) != nil {
		return nil
	}
	return unlessEnded(ctx, p.play(ctx))
}

// A player commits the script to a database.
type player struct {
	db     *database
	script *script
	pace   time.Duration
}

// newPlayer returns once the tables hold at least the opening rows.
func newPlayer(ctx context.Context, url string, pace time.Duration) (*player, error) {
	db, err := openDatabase(url)
	if err != nil {
		return nil, err
	}
	p := &player{db: db, script: newScript(), pace: pace}
	done, err := db.claim(ctx)
	for now := time.Now(); p.script.steps < done; {
		p.script.next(now)
	}
	if err == nil && done == 0 {
		_, err = p.step(ctx)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return p, nil
}

func (p *player) step(ctx context.Context) (visible bool, err error) {
	statements, visible := p.script.next(time.Now())
	if err := p.db.commit(ctx, p.script.steps, statements); err != nil {
		return false, fmt.Errorf("the simulated app could not save its work: %w", err)
	}
	return visible, nil
}

// play waits a pace, and then after each step that gives something to read.
func (p *player) play(ctx context.Context) (err error) {
	for rests := true; err == nil && (!rests || wait.For(ctx, p.pace) == nil); {
		rests, err = p.step(ctx)
	}
	return err
}

// unlessEnded drops an error that came of being told to stop.
func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
