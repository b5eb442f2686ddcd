package kafka_test

import (
	"context"
	"errors"
	"strconv"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/cellarledger/cellarledger/internal/dev/servers"
	"github.com/cellarledger/cellarledger/sink"
	"github.com/cellarledger/cellarledger/sink/internal/sinktest"
	"github.com/cellarledger/cellarledger/sink/kafka"
)

func testMissingMarkers(t *testing.T, broker *servers.Kafka) {
	for name, c := range map[string]struct{ events, state, commit bool }{
		"a commit, on the events": {events: true, commit: true},
		"a commit, on the state":  {state: true, commit: true},
		"a commit, on both":       {events: true, state: true, commit: true},
		"an abort, on the events": {events: true},
		"an abort, on the state":  {state: true},
		"an abort, on both":       {events: true, state: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := newLedger(broker.Addr)
			log, adm := open(t, config), admin(t, config)
			w := sinktest.Acquire(t, log, "first")
			var chain sinktest.Chain
			sinktest.Commit(t, w, chain.Next(t, 2), sinktest.Put("seq", "2"))

			kafka.HideFromCoordinator(w, c.events, c.state)
			if c.commit {
				ctx, cancel := context.WithCancel(t.Context())
				batch, ended := chain.Next(t, 2), make(chan error)
				go func() { ended <- sinktest.TryCommit(ctx, w, batch, sinktest.Put("seq", "4")) }()
				eventually(t, "just those markers are missing", func() bool {
					// The events have a marker at offset 2, and the state has 6 offsets of earlier commits.
					return stands(t, adm, config.Topic, 3, c.events) && stands(t, adm, config.Topic+".state", 6, c.state)
				})
				cancel()
				if <-ended == nil {
					t.Fatal("a commit that consumers cannot see was acknowledged")
				}
			} else {
				// Either fills a batch, and the two together are no commit.
				fork, large := chain, string(make([]byte, sink.MaxEntryBytes-10))
				for _, batch := range []sink.Batch{sinktest.Put("seq", "0"), sinktest.Put("a", large), sinktest.Put("b", large), fork.Overflow(t)} {
					must(t, w.Append(t.Context(), batch))
				}
			}
			if c.commit && !c.state {
				if status, err := log.Status(t.Context()); !errors.Is(err, sink.ErrUnfinished) || status.Claim.Writer != "first" {
					t.Errorf("with half a commit in sight, Status gives %+v and %v", status, err)
				}
			}

			w = sinktest.Acquire(t, log, "second")
			if entries, _ := sinktest.State(t, log); len(entries) != 1 || entries["seq"] != strconv.FormatInt(chain.Head.Seq, 10) {
				t.Errorf("the state has %d entries and seq=%s, want only seq=%d", len(entries), entries["seq"], chain.Head.Seq)
			}
			sinktest.Commit(t, w, chain.Next(t, 1))
			sinktest.Expect(t, log, chain.Head)
		})
	}
}

// stands reports whether a topic has grown past an offset, and is open or settled as wanted.
func stands(t *testing.T, adm *kadm.Client, topic string, past int64, open bool) bool {
	written, err := adm.ListEndOffsets(t.Context(), topic)
	must(t, err)
	settled, err := adm.ListCommittedOffsets(t.Context(), topic)
	must(t, err)
	end := written[topic][0].Offset
	return end > past && open == (settled[topic][0].Offset < end)
}
