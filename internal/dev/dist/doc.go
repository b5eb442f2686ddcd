// Dist builds the release archives, as `make dist` does:
//
//	go run ./internal/dev/dist -version 1.0.0 linux/amd64 windows/amd64
//
// The same sources, version and Go release give the same bytes on any machine.
package main
