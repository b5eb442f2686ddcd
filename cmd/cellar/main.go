package main

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cellarledger/cellarledger/internal/base/logline"
	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/base/service"
	"github.com/cellarledger/cellarledger/internal/query/sql"
)

func main() {
	sql.Work()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop. The second has its usual effect.
	context.AfterFunc(ctx, stop)
	// A closed pipe then fails the write, and deferred cleanup still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := newApp(os.Stdout, os.Stderr)
	a.stdin, a.atTerminal = bufio.NewReader(os.Stdin), term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	slog.SetDefault(a.log)
	os.Exit(service.Run(ctx, func(ctx context.Context) int { return a.execute(ctx, os.Args[1:]) }))
}

// app is what every command is given.
type app struct {
	// stdin has a person's answers, and atTerminal says that they can be asked unbidden.
	stdin          *bufio.Reader
	atTerminal     bool
	stdout, stderr io.Writer
	log            *slog.Logger
	configPath     string
	// logsFailure says that the error which ends a command goes where the log does, in its format.
	logsFailure bool
}

func newApp(stdout, stderr io.Writer) *app {
	return &app{stdin: bufio.NewReader(strings.NewReader("")), stdout: stdout, stderr: stderr, log: slog.New(logline.New(stderr))}
}

// execute runs a command line, and returns its exit status.
func (a *app) execute(ctx context.Context, args []string) int {
	root := &cobra.Command{
		Use:           "cellar",
		Short:         "Keep a ledger of every litre, from the database or spreadsheet that your cellar already has",
		Version:       describeVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "cellar.yaml", "the site's configuration `FILE`")
	var logging logFlags
	logging.addTo(root.PersistentFlags())
	root.SetVersionTemplate("cellar {{.Version}}\n")
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetArgs(args)
	a.addCommands(root)

	// Whatever fails before a command's own work begins is wrong usage.
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmd.ValidateRequiredFlags(); err != nil {
			return err
		}
		if err := cmd.ValidateFlagGroups(); err != nil {
			return err
		}
		began = true
		return a.startLog(logging)
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		err = mistake.Wrong("%s; see `%s --help`", err, cmd.CommandPath())
	}
	return a.exitStatus(ctx, err)
}
