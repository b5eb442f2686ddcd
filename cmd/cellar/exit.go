package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/internal/projection/names"
	"github.com/cellarledger/cellarledger/internal/render"
	"github.com/cellarledger/cellarledger/internal/review"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitStatus reports a command's error, on one line.
func (a *app) exitStatus(ctx context.Context, err error) int {
	if err == nil || readerLeft(err) {
		return exitDone
	}
	message := err.Error()
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	message = render.Text(strings.Join(strings.Fields(message), " "))
	if a.logsFailure {
		a.log.Error(message)
	} else {
		fmt.Fprintln(a.stderr, "cellar:", message)
	}
	_, usage := errors.AsType[usageError](err)
	_, misnamed := errors.AsType[names.Error](err)
	_, mistaken := errors.AsType[review.Mistake](err)
	if _, misconfigured := errors.AsType[*config.Error](err); usage || misnamed || mistaken || misconfigured {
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
