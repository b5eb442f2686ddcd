package main

import "github.com/spf13/cobra"

func (a *app) answerCommands() []*cobra.Command {
	return []*cobra.Command{a.sqlCommand(), a.rebuildCommand()}
}
