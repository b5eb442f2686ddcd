package debezium

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/cellarledger/cellarledger/internal/base/wait"
)

// cluster is all that is asked of Kafka. Each call is one attempt.
type cluster interface {
	names(ctx context.Context) ([]string, error)
	// list leaves out the topics that do not exist.
	list(ctx context.Context, topics []string) (map[string][]partition, error)
	// fetch fails with errGone if the partition no longer has the offset.
	fetch(ctx context.Context, p partition, from int64) (page, error)
	// policies leaves out the topics whose settings this user may not see.
	policies(ctx context.Context, topics []string) (map[string]policy, error)
	close()
}

// partition is one as it was when it was listed. Its end is the committed one.
type partition struct {
	topic      string
	id         [16]byte // of the topic; zero on brokers before Kafka 2.8
	index      int32
	start, end int64
}

// page is committed records, with the markers that end Kafka's transactions.
type page struct {
	records []*kgo.Record
	next    int64
}

// policy is what a topic forgets.
type policy struct {
	compacts bool
	// keeps is how long records stay, if that is limited, and bySize whether they may go sooner.
	keeps  time.Duration
	bySize bool
}

func (p policy) deletes() bool { return p.keeps > 0 || p.bySize }

var errGone = errors.New("the offset is gone")

// transient is an error that waiting may mend.
type transient struct{ error }

func (p transient) Unwrap() error { return p.error }

// link is the brokers and the registry, for a caller with some patience.
type link struct {
	*Source
	// patience is how long an outage is waited out. Zero is for ever.
	patience time.Duration
}

// persist calls try until it succeeds or fails for good, or patience is at an end.
func persist[T any](ctx context.Context, l link, try func() (T, error)) (T, error) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, 2*time.Second
	began, told := time.Now(), false
	for {
		result, err := try()
		_, mayPass := errors.AsType[transient](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return result, ctx.Err()
		case err == nil && told:
			l.log.Info("the source is back")
		}
		if !mayPass || l.patience > 0 && time.Since(began) > l.patience {
			return result, err
		}
		if !told && l.patience != briefly && time.Since(began) > time.Second {
			told = true
			l.log.Warn("waiting for the source", slog.Any("cause", err))
		}
		if err := wait.For(ctx, pause.NextBackOff()); err != nil {
			return result, err
		}
	}
}

func (l link) catalog(ctx context.Context) (catalog, error) {
	names, err := persist(ctx, l, func() ([]string, error) { return l.cluster.names(ctx) })
	return l.prefix.catalog(names), err
}

func (l link) list(ctx context.Context, topics ...string) (map[string][]partition, error) {
	if len(topics) == 0 {
		return nil, nil
	}
	return persist(ctx, l, func() (map[string][]partition, error) { return l.cluster.list(ctx, topics) })
}

func (l link) fetch(ctx context.Context, p partition, from int64) (page, error) {
	return persist(ctx, l, func() (page, error) { return l.cluster.fetch(ctx, p, from) })
}

func (l link) policies(ctx context.Context, topics ...string) (map[string]policy, error) {
	if len(topics) == 0 {
		return nil, nil
	}
	return persist(ctx, l, func() (map[string]policy, error) { return l.cluster.policies(ctx, topics) })
}

// tail returns a partition's last n records that have a value, or all that it has.
func (l link) tail(ctx context.Context, p partition, n int) ([]*kgo.Record, error) {
	for back := int64(n); ; back *= 8 {
		var found []*kgo.Record
		for from := max(p.start, p.end-back); from < p.end; {
			page, err := l.fetch(ctx, p, from)
			if errors.Is(err, errGone) {
				break // It has expired this moment.
			} else if err != nil {
				return nil, err
			}
			found, from = append(found, page.records...), page.next
		}
		found = slices.DeleteFunc(found, func(r *kgo.Record) bool { return r.Attrs.IsControl() || r.Value == nil || r.Offset >= p.end })
		if len(found) >= n || p.end-back <= p.start {
			return found[max(0, len(found)-n):], nil
		}
	}
}

// tails returns the last n records of each partition, the newest first.
func (l link) tails(ctx context.Context, partitions []partition, n int) (records []*kgo.Record, err error) {
	for _, p := range partitions {
		tail, err := l.tail(ctx, p, n)
		if err != nil {
			return nil, err
		}
		records = append(records, tail...)
	}
	slices.Reverse(records)
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return b.Timestamp.Compare(a.Timestamp) })
	return records, nil
}

// locate names a record in a message.
func locate(r *kgo.Record) string {
	return fmt.Sprintf("topic %s, partition %d, offset %d", r.Topic, r.Partition, r.Offset)
}
