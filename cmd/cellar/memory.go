package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// largeHeap is more than a bridge needs between huge transactions.
const largeHeap = 150 << 20

// The garbage that a large heap may have, in per cent of it. Pages would be slow with as little as a bridge makes do with.
const (
	leastGarbage        = 10
	leastGarbageServing = 50
)

// paceCollector keeps a huge transaction from taking twice the memory that it
// needs, as Go's default would have it: the bridge may share a machine with the
// app. It runs again after each collection, unless GOGC says otherwise.
func paceCollector(leastPercent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live, garbagePercent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	metrics.Read(live)
	if live[0].Value.Uint64() > largeHeap {
		garbagePercent = leastPercent
	}
	debug.SetGCPercent(garbagePercent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector(leastPercent) }, struct{}{})
}

// countMemory is enough for a count of 70,000 vessels. One that needs more gets it, and takes up to twice as long.
const countMemory = 240 << 20

// limitMemory has the collector keep to a limit until lift is called, unless GOMEMLIMIT gives another.
func limitMemory(bytes int64) (lift func()) {
	usual := debug.SetMemoryLimit(-1)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
	return func() { debug.SetMemoryLimit(usual) }
}
