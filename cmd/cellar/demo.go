package main

import (
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	options := demo.Options{Events: a.stdout, Guide: a.stderr, Log: a.log, Pace: demo.Pace, Days: demo.Vintage(time.Now())}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the bridge follow a simulated cellar",
		Long: `Start a private Postgres, a simulated cellar app, the bridge and the web page in
a temporary folder. It plays over a year of work, prints a link that signs you in,
and then prints events as they are booked. Ctrl-C stops it all and removes it.
It needs no configuration. Where Postgres is not installed, it is fetched once if
micromamba is. Otherwise the app runs on a SQLite file, with a shorter past.`,
		Example: `  cellar demo
  cellar demo --for 30s`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().DurationVar(&options.For, "for", 0, "stop by itself this `DURATION` after the link is printed, such as 30s")
	cmd.Flags().StringVar(&options.Listen, "listen", "127.0.0.1:0", "serve the web page on this loopback `ADDRESS`; port 0 is any free one")
	cmd.Flags().BoolVar(&options.SQLite, "sqlite", false, "poll a SQLite file, even where Postgres could be had")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("for") && options.For <= 0 {
			return mistake.Wrong("--for needs a duration above zero, such as 30s")
		}
		options.Program = programName()
		return demo.Run(cmd.Context(), options)
	}
	cmd.AddCommand(a.demoAppCommand())
	return cmd
}

func (a *app) demoAppCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "app URL",
		Short: "Run only the simulated cellar app, on a database of yours",
		Long: `Run the simulated cellar app on a Postgres, MySQL or SQLite database until Ctrl-C.
It makes the tables lots, tanks, operations and cellar_demo, and carries on with them
when it is started again. It refuses a database in which those names are taken.
The mapping for its tables is examples/mappings/tanks.yaml.`,
		Example:           `  cellar demo app postgres://postgres@localhost/playground`,
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := demo.RunApp(cmd.Context(), args[0], demo.Pace, a.log)
			if errors.Is(err, demo.ErrURL) {
				return mistake.Wrong("%w", err)
			}
			return err
		},
	}
}

// programName is how to call this program from any folder.
func programName() string {
	self, err := os.Executable()
	if onPath, _ := exec.LookPath("cellar"); err != nil || onPath == self {
		return "cellar"
	}
	return self
}
