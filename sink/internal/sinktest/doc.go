// Package sinktest is the conformance suite of [sink.Log]: the promises in that
// interface's comments, as tests that every log runs on its real store.
package sinktest
