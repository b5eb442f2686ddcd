// Package servertest gives tests real databases and brokers.
//
// A shared server starts when a test first asks for it and serves the whole
// test binary, whose TestMain must call [Main]. It runs from installed
// programs, else in a container if a Docker engine answers, else from programs
// that are fetched on the spot. A private server belongs to one test, which may
// stop, kill and restart it, and is never a container.
//
// With -short, a test that asks for a server is skipped. So is one whose server
// nothing can provide, unless CI is set: then it fails.
package servertest
