package bridge

import (
	"context"
	"sync"

	"github.com/cellarledger/cellarledger/capture"
)

// aheadBytes is how far reading may run ahead of translating, besides one batch.
const aheadBytes = 512 << 10

type delivery struct {
	batch capture.Batch
	err   error
}

// size is roughly the memory that a delivery takes.
func (d *delivery) size() int {
	const perBatch, perValue = 512, 32
	size := perBatch
	for _, change := range d.batch.Changes {
		for _, row := range [...]capture.Row{change.Old, change.New} {
			for _, value := range row {
				size += perValue + len(value.Text)
			}
		}
	}
	return size
}

// readAhead reads a stream while what came before is translated. It hands over all
// that has gathered at once: a channel would wake a thread for each transaction of
// a backlog. A lone one is still handed over without delay.
type readAhead struct {
	// ready holds a token when there may be something to take, and room one after a take.
	ready, room chan struct{}
	cancel      context.CancelFunc
	reading     sync.WaitGroup

	mu       sync.Mutex
	gathered []delivery
	bytes    int
}

func startReading(ctx context.Context, stream capture.Stream) *readAhead {
	r := &readAhead{ready: make(chan struct{}, 1), room: make(chan struct{}, 1)}
	ctx, r.cancel = context.WithCancel(ctx)
	r.reading.Go(func() {
		for {
			batch, err := stream.Next(ctx)
			r.add(delivery{batch, err})
			if err != nil {
				return
			}
			for r.full() {
				select {
				case <-r.room:
				case <-ctx.Done():
					return
				}
			}
		}
	})
	return r
}

func (r *readAhead) add(d delivery) {
	r.mu.Lock()
	r.gathered, r.bytes = append(r.gathered, d), r.bytes+d.size()
	r.mu.Unlock()
	offer(r.ready)
}

func (r *readAhead) full() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bytes >= aheadBytes
}

// take returns what has been read, in order. It gathers what follows in the space
// of spent, which an earlier take returned.
func (r *readAhead) take(spent []delivery) (taken []delivery) {
	clear(spent)
	r.mu.Lock()
	taken, r.gathered, r.bytes = r.gathered, spent[:0], 0
	r.mu.Unlock()
	offer(r.room)
	return taken
}

// stop returns when the stream is no longer being read.
func (r *readAhead) stop() {
	r.cancel()
	r.reading.Wait()
}

// offer puts a token into a channel, unless it has one.
func offer(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}
