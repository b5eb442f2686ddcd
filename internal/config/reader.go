package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/cellarledger/cellarledger/internal/base/suggest"
)

// reader stores a node in the place that it was made for.
type reader func(*node) error

// keys are the readers of an object's keys.
type keys map[string]reader

// object reads a map that has no other keys than these.
func object(sets ...keys) reader {
	known := keys{}
	for _, set := range sets {
		maps.Copy(known, set)
	}
	return func(n *node) error {
		names := slices.Sorted(maps.Keys(known))
		if n.shape != mapped && n.shape != nothing {
			return n.errorf("found %s, but it takes %s: the keys are %s", n.shape, mapped, strings.Join(names, ", "))
		}
		for _, child := range n.children {
			read := known[child.key]
			if read == nil {
				return unknownKey(n, child, names)
			}
			if err := read(child); err != nil {
				return err
			}
		}
		return nil
	}
}

// requiring is read, for an object that must have the named keys.
func requiring(read reader, names ...string) reader {
	return func(n *node) error {
		if err := read(n); err != nil {
			return err
		}
		for _, name := range names {
			if n.child(name) == nil {
				return n.errorf("%s is missing: give %s", name, strings.Join(names, ", "))
			}
		}
		return nil
	}
}

func unknownKey(parent, child *node, known []string) error {
	at := &node{file: child.file, line: child.line, path: parent.path}
	// Within braces, a comma ends a value and what follows it becomes a key.
	// That may be the rest of a password, so it is not repeated.
	if parent.path != "" && child.shape == nothing || strings.ContainsAny(child.key, "@/=") {
		return at.errorf("found an unknown key, or a piece of a value: put a space after each key's colon, and quotes around a value that holds a comma")
	}
	return at.errorf("unknown key %.60q; %s", child.key, suggest.Hint(child.key, known))
}

// list reads a list whose items each take the reader that item makes.
func list[T any](into *[]T, item func(*T) reader) reader {
	return func(n *node) error {
		if n.shape != listed && n.shape != nothing {
			return n.errorf("found %s, but it takes a list: begin each item with a dash", n.shape)
		}
		for _, child := range n.children {
			var value T
			if err := item(&value)(child); err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}
}

// dictionary reads a map whose keys the user chooses.
func dictionary[M ~map[K]V, K ~string, V any](into *M, entry func(*V) reader) reader {
	return func(n *node) error {
		if n.shape != mapped && n.shape != nothing {
			return n.errorf("found %s, but it takes %s: write {name: value, …}", n.shape, mapped)
		}
		for _, child := range n.children {
			var value V
			if err := entry(&value)(child); err != nil {
				return err
			}
			if *into == nil {
				*into = M{}
			}
			(*into)[K(child.key)] = value
		}
		return nil
	}
}

// text reads a single value that is not blank, and never shows it.
func text[T ~string](into *T) reader {
	return func(n *node) error {
		value, err := n.value()
		*into = T(value)
		return err
	}
}

// parsed reads a single value that is no secret. An error of parse continues a
// sentence that begins with the value as it stands in the file.
func parsed[T any](into *T, parse func(string) (T, error)) reader {
	return func(n *node) error {
		value, err := n.value()
		if err != nil {
			return err
		}
		if *into, err = parse(strings.TrimSpace(value)); err != nil {
			return n.errorf("%.60q %s", n.text, err)
		}
		return nil
	}
}

// later keeps a node, to be read when more is known.
func later(into **node) reader {
	return func(n *node) error {
		*into = n
		return nil
	}
}

// value returns a scalar that is not blank, expanded.
func (n *node) value() (string, error) {
	if err := n.checkScalar(); err != nil {
		return "", err
	}
	value, err := n.expand()
	if err == nil && strings.TrimSpace(value) == "" {
		err = n.errorf("%s is empty in the environment: give it a value", n.text)
	}
	return value, err
}

func (n *node) checkScalar() error {
	switch {
	case n.shape == listed || n.shape == mapped:
		return n.errorf("found %s, but it takes a single value: put quotes around one that holds a colon or begins with a bracket", n.shape)
	case strings.TrimSpace(n.text) == "":
		return n.errorf("it has no value: give one, in quotes if it begins with # or &, or remove the key")
	}
	return nil
}
