package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// largeHeap is more than a bridge needs between huge transactions.
const largeHeap = 150 << 20

// paceCollector keeps a huge transaction from taking twice the memory that it
// needs, as Go's default would have it: the bridge may share a machine with the
// app. It runs again after each collection, unless GOGC says otherwise.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live, garbagePercent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	metrics.Read(live)
	if live[0].Value.Uint64() > largeHeap {
		garbagePercent = 10
	}
	debug.SetGCPercent(garbagePercent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
