package sinktest

import (
	"crypto/rand"
	"strconv"
	"strings"
	"testing"

	"github.com/cellarledger/cellarledger/sink"
)

// Benchmark times a live commit and a backlog's, each on a new log. Events take
// about 500 bytes, and every second one comes with an entry.
func Benchmark(b *testing.B, open func(*testing.B) sink.Log) {
	for _, events := range []int{1, 10_000} {
		b.Run(strconv.Itoa(events), func(b *testing.B) {
			w := Acquire(b, open(b), "benchmark")
			chain := Chain{Note: strings.Repeat("lees ", 60)}
			for b.Loop() {
				b.StopTimer()
				batch := chain.Next(b, events)
				for i := 0; i < events; i += 2 {
					batch.Entries = append(batch.Entries, sink.Entry{Key: "row/" + strconv.Itoa(i), Value: []byte(rand.Text())})
				}
				b.StartTimer()
				Commit(b, w, batch)
			}
		})
	}
}
