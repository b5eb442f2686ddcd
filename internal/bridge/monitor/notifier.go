package monitor

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"github.com/cellarledger/cellarledger/internal/base/units"
	"github.com/cellarledger/cellarledger/internal/bridge"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection"
	"github.com/cellarledger/cellarledger/internal/review/proposal"
	"github.com/cellarledger/cellarledger/ledger"
)

const (
	// A quiet cellar is told at once, burst times over. A busy one gets a message each postEvery.
	burst     = 6
	postEvery = 5 * time.Minute
	// stalledAfter is how long a bridge may wait out errors before that counts as a stop.
	stalledAfter = 2 * time.Minute
	// silentAfter is how long a writer may go without news of its source, beyond the time between polls.
	silentAfter = 15 * time.Minute
)

// notifier decides what is news, and when to send it.
type notifier struct {
	hook  webhook
	large ledger.Volume
	zone  *time.Location
	unit  units.Display
	log   *slog.Logger
	told  *toldFile

	// due is what the last look found, or nil once that has been sent.
	due *news
	// leftBefore is the time up to which a writer on another machine has done the telling.
	leftBefore time.Time
	// stoodBy is when another bridge was last seen to write. Errors before that have been overcome.
	stoodBy time.Time
	// asOf is how far the writer has come in its source, since advanced. It may stand still for patience.
	asOf, advanced time.Time
	patience       time.Duration

	pace    *rate.Limiter
	pause   *backoff.ExponentialBackOff
	retryAt time.Time
}

// news is some notices, and how far they cover the ledger.
type news struct {
	notices []notice
	head    ledger.Head
	waiting []string
}

func newNotifier(cfg *config.Config, settings config.Notify, log *slog.Logger) *notifier {
	n := &notifier{
		hook: webhook{settings.URL, cfg.Site}, large: settings.Gap.Volume(), unit: cfg.Unit,
		zone: cfg.Location, log: log, told: openTold(cfg, log), patience: silentAfter + cfg.Source.Poll,
		pace: rate.NewLimiter(rate.Every(postEvery), burst), pause: backoff.NewExponentialBackOff(),
	}
	n.pause.InitialInterval, n.pause.Multiplier, n.pause.MaxInterval = 2*time.Second, 2, postEvery
	return n
}

// gather works out what is due.
func (n *notifier) gather(store *projection.Store, queue []proposal.Proposal) error {
	told := n.told.read()
	after, err := store.SeqAt(&told.Recorded)
	if err != nil {
		return err
	}
	left, err := store.SeqAt(&n.leftBefore)
	if err != nil {
		return err
	}
	gaps, late, err := eventNotices(store, max(left, min(after, told.Seq)), n.large, n.zone, n.unit)
	if err != nil {
		return err
	}
	due := &news{head: store.Head()}
	var fresh []proposal.Proposal
	// Work in a filed period has a notice of its own.
	queue = slices.DeleteFunc(slices.Clone(queue), func(p proposal.Proposal) bool { return p.Kind == proposal.FiledPeriod })
	for _, p := range queue {
		due.waiting = append(due.waiting, p.ID)
		if _, known := slices.BinarySearch(told.Waiting, p.ID); !known && !p.Time.Before(n.leftBefore) {
			fresh = append(fresh, p)
		}
	}
	slices.Sort(due.waiting)
	due.notices = slices.DeleteFunc([]notice{late, gaps, queueNotice(fresh, len(queue))}, func(n notice) bool { return n.Count == 0 })
	n.due = due
	return nil
}

// A sender is [webhook.post] or [webhook.insist].
type sender func(context.Context, ...notice) error

// deliver sends what is due, unless it is too soon.
func (n *notifier) deliver(ctx context.Context, send sender) {
	due := n.due
	if due == nil {
		return
	}
	if len(due.notices) > 0 {
		if n.pace.Tokens() < 1 || !n.attempt(ctx, send, due.notices...) {
			return
		}
		n.pace.Allow()
	}
	n.told.update(func(t *told) { t.Seq, t.Recorded, t.Waiting = due.head.Seq, due.head.RecordedTime, due.waiting })
	n.due, n.leftBefore = nil, time.Time{}
}

// attempt reports whether the webhook took a message. After a failure it declines for a while, and longer each time.
func (n *notifier) attempt(ctx context.Context, send sender, notices ...notice) bool {
	if time.Now().Before(n.retryAt) {
		return false
	}
	failing := !n.retryAt.IsZero()
	err := send(ctx, notices...)
	if err == nil {
		if failing {
			n.log.Info("notices get through again")
		}
		n.pause.Reset()
		n.retryAt = time.Time{}
		return true
	}
	if !failing && ctx.Err() == nil {
		n.log.Warn("a notice does not get through, and will be sent again; check notify.url and the network", "cause", err)
	}
	refused, _ := errors.AsType[refusal](err)
	n.retryAt = time.Now().Add(max(n.pause.NextBackOff(), refused.retryAfter))
	return false
}

var errSilent = errors.New("it cannot read its source, and keeps trying; its log has the cause, and `cellar doctor` the fix")

// watchHealth tells of a bridge that goes on failing, and notes when it works again.
func (n *notifier) watchHealth(ctx context.Context, signs bridge.Status, send sender) {
	if !signs.Writer || !signs.AsOf.Equal(n.asOf) {
		n.asOf, n.advanced = signs.AsOf, time.Now()
	}
	tell := func(stop notice) bool { return n.attempt(ctx, send, stop) }
	switch {
	case signs.Trouble != nil:
		if min(time.Since(signs.Troubled), time.Since(n.stoodBy)) > stalledAfter {
			n.tellStop(signs.Trouble, tell)
		}
	case signs.Seq > 0 && time.Since(n.advanced) > n.patience:
		n.tellStop(errSilent, tell)
	case signs.Writer && !signs.CaughtUp.IsZero():
		n.recovered()
	}
}

// ended tells why the process is ending.
func (n *notifier) ended(ctx context.Context, cause error) {
	n.tellStop(cause, func(stop notice) bool {
		err := n.hook.insist(ctx, stop)
		if err != nil {
			n.log.Warn("the notice of this stop does not get through; check notify.url and the network", "cause", err)
		}
		return err == nil
	})
}

// figures are the positions, times and ports by which the same cause differs from one start to the next.
var figures = regexp.MustCompile(`[[:xdigit:]]*\d[[:xdigit:]]*|\b[A-F]+\b`)

// tellStop tells of each cause once, however often a supervisor or cron starts the bridge again.
func (n *notifier) tellStop(cause error, send func(notice) bool) {
	id := fmt.Sprintf("%.8x", sha256.Sum256([]byte(figures.ReplaceAllString(cause.Error(), ""))))
	if n.told.read().Stopped != id && send(stopNotice(cause)) {
		n.told.update(func(t *told) { t.Stopped = id })
	}
}

func (n *notifier) recovered() {
	if n.told.read().Stopped != "" {
		n.told.update(func(t *told) { t.Stopped = "" })
	}
}
