package main

import (
	"slices"

	"github.com/spf13/cobra"
)

func (a *app) commands() []*cobra.Command {
	return slices.Concat(a.answerCommands(), a.lineageCommands(), a.lossCommands(), a.reportCommands(), []*cobra.Command{
		a.demoCommand(),
		a.initCommand(),
		a.doctorCommand(),
		a.runCommand(),
		a.statusCommand(),
		a.resyncCommand(),
		a.detachCommand(),
		a.eventsCommand(),
		a.balanceCommand(),
		a.historyCommand(),
		a.whyCommand(),
		a.reviewCommand(),
		a.proposeCommand(),
		a.approveCommand(),
		a.rejectCommand(),
		a.explainCommand(),
		a.reverseCommand(),
		a.serveCommand(),
		a.tokenCommand(),
		a.mcpCommand(),
		a.verifyCommand(),
		a.versionCommand(),
	})
}
