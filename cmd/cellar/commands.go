package main

import "github.com/spf13/cobra"

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.runCommand(),
		a.resyncCommand(),
		a.eventsCommand(),
		a.balanceCommand(),
		a.historyCommand(),
		a.whyCommand(),
		a.verifyCommand(),
		a.versionCommand(),
	}
}
