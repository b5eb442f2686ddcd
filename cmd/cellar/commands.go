package main

import "github.com/spf13/cobra"

// addCommands gives the root its commands, in the groups that its help shows.
func (a *app) addCommands(root *cobra.Command) {
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Run the bridge:", []*cobra.Command{
			a.demoCommand(), a.initCommand(), a.doctorCommand(), a.runCommand(), a.statusCommand(), a.resyncCommand(), a.detachCommand(),
		}},
		{"Keep it safe:", []*cobra.Command{a.backupCommand(), a.restoreCommand()}},
		{"Open the books and take stock:", []*cobra.Command{a.openingCommand(), a.cutoverCommand(), a.countCommand()}},
		{"Ask the ledger:", []*cobra.Command{
			a.balanceCommand(), a.historyCommand(), a.eventsCommand(), a.whyCommand(), a.compositionCommand(), a.traceCommand(),
			a.lossesCommand(), a.habitsCommand(), a.sqlCommand(),
		}},
		{"Correct it:", []*cobra.Command{
			a.reviewCommand(), a.proposeCommand(), a.approveCommand(), a.rejectCommand(), a.explainCommand(), a.reverseCommand(),
		}},
		{"Report and audit:", []*cobra.Command{a.reportCommand(), a.closeCommand(), a.verifyCommand(), a.rebuildCommand()}},
		{"Serve people and agents:", []*cobra.Command{a.serveCommand(), a.tokenCommand(), a.mcpCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.versionCommand())
}
