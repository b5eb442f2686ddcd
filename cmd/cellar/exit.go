package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/config"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// exitStatus reports a command's error, on one line.
func (a *app) exitStatus(ctx context.Context, err error) int {
	if err == nil || readerLeft(err) {
		return exitDone
	}
	message := err.Error()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	message = show.Text(strings.Join(strings.Fields(message), " "))
	if a.logsFailure {
		a.log.Error(message)
	} else {
		fmt.Fprintln(a.stderr, "cellar:", message)
	}
	kind := mistake.Of(err)
	if _, misconfigured := errors.AsType[*config.Error](err); misconfigured || kind == mistake.KindWrong || kind == mistake.KindMissing {
		return exitUsage
	}
	return exitFailed
}

// readerLeft reports whether the output went to a program, such as head, that
// has seen enough. A broken connection is a net error instead, and a failure.
func readerLeft(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(failure, syscall.EPIPE)
}
