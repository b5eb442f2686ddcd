package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// garbageRoom is how much garbage may gather beside a large heap.
const garbageRoom = 64 << 20

// paceCollector keeps a huge transaction from taking twice the memory that it
// needs, as Go's default would have it: the bridge may share a machine with the
// app. It runs again after each collection, unless GOGC says otherwise.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(100, max(20, 100*garbageRoom/(1+live[0].Value.Uint64())))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
