package main

import "github.com/spf13/cobra"

func (a *app) reportCommands() []*cobra.Command {
	return nil
}
