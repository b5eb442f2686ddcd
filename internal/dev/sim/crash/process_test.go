package crash

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/sink"
)

var (
	errCrashed = errors.New("the process has crashed")
	errAway    = fmt.Errorf("%w: the simulation says so", sink.ErrUnavailable)
)

// process is one run of a command. It reaches the world only in steps, so a crash
// is that none of its steps has any effect from then on.
type process struct {
	world  *world
	name   string
	config *config.Config
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	luck    map[string]*rand.Rand // by the kind of step
	dead    bool
	resumes time.Time
}

func (w *world) start(ctx context.Context, name string) *process {
	p := &process{world: w, name: name, config: w.config, luck: map[string]*rand.Rand{}}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// options has the process log to the journal.
func (p *process) options(options bridge.Options) bridge.Options {
	options.Log = slog.New(slog.NewTextHandler(p, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
	options.SimulatedLog, options.SimulatedSource = faultyLog{p}, source{process: p}
	return options
}

func (p *process) Write(line []byte) (int, error) {
	if !p.isDead() {
		p.world.note("%s: %s", p.name, line[:len(line)-1])
	}
	return len(line), nil
}

// ended checks that a process gave a true reason for ending. In particular, none may
// speak of a gap or a broken chain, which would send a person to mend a sound ledger.
func (p *process) ended(err error) {
	defer p.cancel()
	if p.isDead() {
		return
	}
	p.world.note("%s: ended: %v", p.name, err)
	for _, reason := range []error{nil, context.Canceled, context.DeadlineExceeded, sink.ErrFenced, errAway, errBroken, errDisplaced} {
		if errors.Is(err, reason) {
			return
		}
	}
	p.world.violated("%s ended with: %v", p.name, err)
}

func (p *process) isDead() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dead
}

// draw returns the next number from 0 to 1 for a kind of step.
func (p *process) draw(step string) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.luck[step] == nil {
		p.luck[step] = p.world.random(p.name + "/" + step)
	}
	return p.luck[step].Float64()
}

// weights make faults likelier at the steps that are rare and matter most.
var weights = map[string]float64{"acquire": 10, "submit": 10, "state": 5, "snapshot": 10, "stream": 10, "commit": 2}

// befalls decides whether a fault happens at a step, and counts it.
func (p *process) befalls(fault, step string) bool {
	if !time.Now().Before(p.world.calm) || p.draw(step) >= p.world.odds[fault]*max(1, weights[step]) {
		return false
	}
	p.world.count(fault)
	p.world.note("%s at %s: %s", p.name, step, fault)
	return true
}

// between is the time before or after a step, in which anything may befall the process.
func (p *process) between(step string) error {
	if p.isDead() {
		return errCrashed
	}
	// Mostly a few milliseconds, and now and then a tenth of a second.
	time.Sleep(time.Duration(float64(time.Millisecond) / (p.draw(step) + 0.01)))
	crashes, pause := p.befalls(crashed, step), time.Duration(0)
	if p.befalls(paused, step) {
		pause = time.Duration(p.draw(step) * float64(2*sink.ClaimLife))
	}
	p.mu.Lock()
	p.dead = p.dead || crashes
	if pause > 0 {
		p.resumes = time.Now().Add(pause)
	}
	resumes := p.resumes
	p.mu.Unlock()
	if crashes || p.befalls(signalled, step) {
		p.cancel()
	}
	time.Sleep(time.Until(resumes))
	if p.isDead() {
		return errCrashed
	}
	return nil
}

// step does something to the world. If it fails, that may have been done or not.
func (p *process) step(name string, do func() error) error {
	if err := p.between(name); err != nil {
		return err
	}
	err := do()
	if crash := p.between(name); crash != nil {
		return crash
	}
	return err
}
