// Package monitor shows a running bridge to the outside: as Prometheus metrics, and
// as a heartbeat for cellars without Prometheus.
//
// It reads the bridge's vitals, so a scrape asks neither the log nor the source.
// Nothing that goes wrong here stops the bridge.
package monitor
