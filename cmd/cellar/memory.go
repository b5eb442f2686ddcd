package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The least garbage that is allowed, in per cent of the memory in use. Pages would be slow with as little as the rest makes do with.
const (
	leastGarbage        = 10
	leastGarbageServing = 50
)

// largeHeap is more than a bridge needs between huge transactions, with its garbage.
const largeHeap = 220 << 20

// paceCollector keeps a huge transaction or count from taking twice the memory that it
// needs, as Go's default would have it: the bridge may share a machine with the
// app. It runs again after each collection, unless GOGC says otherwise.
func paceCollector(leastPercent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	roomPercent := int(100*largeHeap/(1+live[0].Value.Uint64())) - 100
	debug.SetGCPercent(min(max(roomPercent, leastPercent), 100))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector(leastPercent) }, struct{}{})
}
