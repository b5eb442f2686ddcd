package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cellarledger/cellarledger/translate/mapping"
)

// Error is a mistake in the configuration.
type Error struct {
	File string
	// Line counts from 1, and is 0 where the whole file is at fault.
	Line int
	// Path is the key at fault, such as "volumes[0].volume", if there is one.
	Path string
	// Problem names the cause and the fix.
	Problem string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	if e.Path != "" {
		place += ": " + e.Path
	}
	return place + ": " + e.Problem
}

// Locate turns a [*mapping.Error] into an [*Error] with the line of its
// key or, if that key was left out, of what should hold it. It returns any other
// error, and nil, as it is.
func (c *Config) Locate(err error) error {
	mistake, ok := errors.AsType[*mapping.Error](err)
	if !ok {
		return err
	}
	return c.ErrorAt(mistake.Path, mistake.Problem)
}

// ErrorAt returns an [*Error] about the key at a path. It shows no value from the environment.
func (c *Config) ErrorAt(path, problem string) error {
	located := &Error{File: c.file, Path: path, Problem: problem}
	if n := c.root.find(path); n != c.root {
		located.Line = n.line
		if value, err := n.expand(); err == nil && value != "" {
			located.Problem = strings.ReplaceAll(problem, value, n.text)
		}
	}
	return located
}
