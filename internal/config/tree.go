package config

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// tree turns the parser's syntax into nodes.
type tree struct {
	// anchors holds only finished values, so no alias can lead back to itself.
	anchors map[string]*node
	values  int
}

// fill gives n, which already has its place, the content of syntax.
func (t *tree) fill(n *node, syntax ast.Node, depth int) error {
	if err := t.count(n, depth); err != nil {
		return err
	}
	switch syntax := syntax.(type) {
	case nil, *ast.NullNode:
		n.shape = nothing
	case *ast.AnchorNode:
		if err := t.fill(n, syntax.Value, depth+1); err != nil {
			return err
		}
		t.anchors[syntax.Name.GetToken().Value] = n
	case *ast.AliasNode:
		anchored := t.anchors[syntax.Value.GetToken().Value]
		if anchored == nil {
			return n.errorf("no anchor above has the name of this alias: define it first with &, or put quotes around a value that begins with *")
		}
		return t.copy(n, anchored, depth)
	case *ast.TagNode:
		return t.fill(n, syntax.Value, depth+1)
	case *ast.SequenceNode:
		n.shape = listed
		for _, item := range syntax.Values {
			if err := t.fill(n.add("", lineOf(item)), item, depth+1); err != nil {
				return err
			}
		}
	case *ast.MappingNode:
		return t.fillMap(n, syntax.Values, depth)
	case *ast.MappingValueNode:
		return t.fillMap(n, []*ast.MappingValueNode{syntax}, depth)
	default:
		n.shape, n.text = scalar, textOf(syntax)
	}
	return nil
}

func (t *tree) fillMap(n *node, pairs []*ast.MappingValueNode, depth int) error {
	n.shape = mapped
	var merged []*node
	for _, pair := range pairs {
		key := &node{file: n.file, line: lineOf(pair.Key), path: n.path}
		if pair.Key.IsMergeKey() {
			if err := t.fill(key, pair.Value, depth+1); err != nil {
				return err
			}
			if key.shape == listed {
				merged = append(merged, key.children...)
			} else {
				merged = append(merged, key)
			}
			continue
		}
		if err := t.fill(key, pair.Key, depth+1); err != nil {
			return err
		}
		if key.shape != scalar || pair.Key.Type() == ast.MappingKeyType {
			return key.errorf("a key must be a name: put quotes around this one")
		}
		if first := n.child(key.text); first != nil {
			return key.errorf("the key %q is already on line %d: keep one, with the contents of both", key.text, first.line)
		}
		if err := t.fill(n.add(key.text, key.line), pair.Value, depth+1); err != nil {
			return err
		}
	}
	return t.merge(n, merged, depth)
}

// merge adds to n each key of the << maps that it does not have yet.
func (t *tree) merge(n *node, maps []*node, depth int) error {
	for _, from := range maps {
		if from.shape != mapped {
			return from.errorf("<< needs an alias of %s, and has %s", mapped, from.shape)
		}
		for _, child := range from.children {
			if n.child(child.key) != nil {
				continue
			}
			if err := t.copy(n.add(child.key, child.line), child, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tree) copy(n, from *node, depth int) error {
	if err := t.count(n, depth); err != nil {
		return err
	}
	n.shape, n.text = from.shape, from.text
	for _, child := range from.children {
		if err := t.copy(n.add(child.key, child.line), child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) count(n *node, depth int) error {
	t.values++
	switch {
	case depth > maxDepth:
		return &Error{File: n.file, Line: n.line, Problem: tooDeep}
	case t.values > maxValues:
		return &Error{File: n.file, Line: n.line, Problem: tooMany}
	}
	return nil
}

// add makes room for the next item of a list, or for a key of a map.
func (n *node) add(key string, line int) *node {
	child := &node{file: n.file, line: line, key: key, path: strings.TrimPrefix(fmt.Sprintf("%s.%.200s", n.path, key), ".")}
	if n.shape == listed {
		child.path = fmt.Sprintf("%s[%d]", n.path, len(n.children))
	}
	n.children = append(n.children, child)
	return child
}

// textOf keeps numbers as they were written, so that the code 007 is not 7.
func textOf(syntax ast.Node) string {
	switch syntax := syntax.(type) {
	case *ast.StringNode:
		return syntax.Value
	case *ast.LiteralNode:
		return strings.TrimRight(syntax.Value.Value, "\n")
	case *ast.BoolNode:
		return strconv.FormatBool(syntax.Value)
	}
	return syntax.GetToken().Value
}
