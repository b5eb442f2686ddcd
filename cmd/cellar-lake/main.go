package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/cellarledger/cellarledger/internal/base/logline"
	"github.com/cellarledger/cellarledger/internal/base/show"
	"github.com/cellarledger/cellarledger/internal/config"
	"github.com/cellarledger/cellarledger/ledger"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal has its usual effect.
	slog.SetDefault(slog.New(logline.New(os.Stderr)))
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs a command line, and returns its exit status: 1 for a failure, and
// 2 for whatever goes wrong before the work begins.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var o options
	cmd := o.command()
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	err := cmd.ExecuteContext(ctx)
	if err == nil {
		return 0
	}

	message, status := err.Error(), 1
	switch _, misconfigured := errors.AsType[*config.Error](err); {
	case misconfigured:
		status = 2
	case !o.began:
		message, status = message+"; see `cellar-lake --help`", 2
	case ctx.Err() != nil:
		message = "interrupted"
	case errors.Is(err, ledger.ErrBrokenChain):
		message += "; `cellar verify` says what to do"
	}
	fmt.Fprintln(stderr, "cellar-lake:", show.Text(strings.Join(strings.Fields(message), " ")))
	return status
}
