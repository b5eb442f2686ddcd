package config

import (
	"fmt"
	"strings"
)

// node is a value of the file, with aliases and merges resolved.
type node struct {
	file string
	line int
	// path leads to it, as in "volumes[0].volume", and key is the last step in a map.
	path, key string
	shape     shape
	// text is a scalar as it was written: a number keeps its digits, and ${NAME} is not expanded.
	text     string
	children []*node
}

type shape string

// The shapes, as messages call them.
const (
	nothing shape = "nothing"
	scalar  shape = "a single value"
	listed  shape = "a list"
	mapped  shape = "keys with values"
)

func (n *node) errorf(format string, args ...any) error {
	return &Error{File: n.file, Line: n.line, Path: n.path, Problem: fmt.Sprintf(format, args...)}
}

// child returns the value of a key, or nil.
func (n *node) child(key string) *node {
	for _, child := range n.children {
		if child.key == key {
			return child
		}
	}
	return nil
}

// find returns the node at path, or else the deepest one on the way there.
func (n *node) find(path string) *node {
	for _, child := range n.children {
		if rest, ok := strings.CutPrefix(path, child.path); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return child.find(path)
		}
	}
	return n
}
