package main

import "github.com/spf13/cobra"

func (a *app) lineageCommands() []*cobra.Command {
	return []*cobra.Command{a.compositionCommand(), a.traceCommand()}
}
