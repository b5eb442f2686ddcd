package main

import "github.com/spf13/cobra"

func (a *app) reportCommands() []*cobra.Command {
	return []*cobra.Command{a.reportCommand(), a.closeCommand()}
}
