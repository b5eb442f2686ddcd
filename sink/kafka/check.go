package kafka

import (
	"context"
	"errors"
	"fmt"
)

// CheckTopics returns what [Log.Acquire] would refuse in the log's topics, each
// complaint on a line, and how many of them exist. It creates nothing and
// disturbs no writer, so it cannot tell whether this user may write.
func (l *Log) CheckTopics(ctx context.Context) (existing int, err error) {
	ts := l.shared.topics()
	missing, err := ts.missing(ctx)
	if err != nil {
		return 0, err
	}
	used, err := ts.used(ctx)
	if err != nil {
		return 0, err
	}
	var complaints []error
	for _, t := range ts.all() {
		if t.found {
			complaints = append(complaints, t.checkSettings(ctx, t == ts.state))
		}
	}
	if used != nil {
		// Once a log is in use, this creates nothing, and only names what is gone.
		complaints = append(complaints, ts.provision(ctx))
	}
	if ts.ledger.found {
		start, err := ts.ledger.start(ctx)
		if err == nil && start > 0 {
			err = fmt.Errorf("topic %s has lost its beginning, and starts at offset %d: %s", ts.ledger.name, start, restore)
		}
		complaints = append(complaints, err)
	}
	return len(ts.all()) - len(missing), errors.Join(complaints...)
}
