package web

import (
	"context"
	"time"

	"github.com/cellarledger/cellarledger/sink"
)

// health is how the bridge and the queue are doing, as every page shows it.
type health struct {
	sink.Status
	// Reached says that the log answered, and Running that it has a live writer.
	Reached, Running bool
	// Counted is false until the writer's state has been read once.
	Counted  bool
	Waiting  int
	Compared time.Time
}

// health never holds a page up for long: what is late shows on the next.
func (s *server) health(ctx context.Context) health {
	if q, due := s.lastQueue.peek(); due {
		wait := quick
		if q.age.stopgap() {
			wait = 0
		}
		s.lastQueue.renewing.run(wait, func() { s.renewQueue(context.WithoutCancel(ctx)) })
	}
	status, err := s.Log.Status(ctx)
	q, _ := s.lastQueue.peek()
	return health{
		Status: status, Reached: err == nil, Running: status.Claim.Alive(time.Now()),
		Counted: !q.age.ended.IsZero(), Waiting: len(q.Tasks), Compared: q.Compared,
	}
}
