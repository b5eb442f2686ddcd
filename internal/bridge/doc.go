// Package bridge is the writer loop: it feeds a source's changes to the translator
// and commits what comes out to the log.
//
// The log is the only durable state. Events, the source's position and the
// translator's memory go into one commit, and only then is the source told to move
// on. So there is one way to recover, from a crash or from a commit whose outcome
// is unknown: acquire the log again and start from what it holds.
package bridge
