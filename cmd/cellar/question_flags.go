package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cellarledger/cellarledger/internal/base/mistake"
	"github.com/cellarledger/cellarledger/internal/query"
	"github.com/cellarledger/cellarledger/internal/render"
)

// answerFlags say how to print an answer.
type answerFlags struct {
	formatFlags
	unit unitFlag
	xlsx string
}

func (f *answerFlags) addTo(cmd *cobra.Command, q *query.Question) {
	if q.NoCSV {
		cmd.Flags().BoolVar(&f.json, "json", false, "print a JSON object")
	} else {
		f.formatFlags.addTo(cmd)
	}
	if q.Units {
		f.unit.addTo(cmd)
	}
	if q.Workbook {
		cmd.Flags().StringVar(&f.xlsx, "xlsx", "", "write a workbook to this `FILE`")
	}
}

func (f *answerFlags) check() error {
	switch {
	case f.xlsx == "":
	case f.format() != render.Table:
		return mistake.Wrong("--xlsx does not go together with --json or --csv: choose one")
	case !strings.EqualFold(filepath.Ext(f.xlsx), ".xlsx"):
		return mistake.Wrong("--xlsx %.60q is not the name of a workbook: give one that ends in .xlsx", f.xlsx)
	}
	return nil
}

func (a *app) addArgument(cmd *cobra.Command, p query.Param) {
	cmd.Use += " " + p.Arg
	switch {
	case p.Repeats():
		cmd.Args = cobra.ArbitraryArgs
	case p.Required:
		cmd.Args = arguments(1, 1)
	default:
		cmd.Args = arguments(0, 1)
	}
	if p.Value == "VESSEL" {
		cmd.ValidArgsFunction = a.completeVessel
	}
}

// addFlag has a parameter's flag put its text into values.
func (a *app) addFlag(cmd *cobra.Command, p query.Param, choices []string, values url.Values) {
	names := strings.Split(p.Flag, "|")
	for _, name := range names {
		value := paramFlag{param: p, values: values}
		if len(names) > 1 {
			value.means = name
		}
		flag := cmd.Flags().VarPF(value, name, p.Short, p.Help)
		if value.Type() == "bool" {
			flag.NoOptDefVal = "true"
		}
	}
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	if p.Value == "VESSEL" {
		complete = a.completeVessel
	}
	_ = cmd.RegisterFlagCompletionFunc(names[0], complete) // It fails only for a flag that does not exist.
}

// paramFlag is the flag of a question's parameter.
type paramFlag struct {
	param  query.Param
	values url.Values
	// means is the value that a switch stands for.
	means string
}

func (f paramFlag) String() string { return "" }
func (f paramFlag) Type() string   { return cmp.Or(f.param.Value, "bool") }

func (f paramFlag) Set(text string) error {
	name := f.param.Name
	switch on, _ := strconv.ParseBool(text); {
	case text == "": // An unset variable in a script must not give today's figure, or the whole cellar's.
		return errors.New("it is empty")
	case f.param.Repeats():
		f.values.Add(name, text)
	case f.means == "":
		f.values.Set(name, text)
	case on && f.values.Has(name) && f.values.Get(name) != f.means:
		return fmt.Errorf("--%s and --%s do not go together: choose one", f.values.Get(name), f.means)
	case on:
		f.values.Set(name, f.means)
	}
	return nil
}
