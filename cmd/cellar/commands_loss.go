package main

import "github.com/spf13/cobra"

func (a *app) lossCommands() []*cobra.Command {
	return []*cobra.Command{a.lossesCommand(), a.habitsCommand()}
}
