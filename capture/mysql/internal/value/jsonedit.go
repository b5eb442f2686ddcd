package value

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/replication"

	"github.com/cellarledger/cellarledger/capture"
	"github.com/cellarledger/cellarledger/capture/mysql/internal/binlog"
)

// Edit applies the edits of a partial JSON update to the document before it.
func Edit(before capture.Value, edits []byte) (capture.Value, error) {
	document, err := parseJSON([]byte(before.Text))
	for c := (binlog.Cursor{Rest: edits}); len(c.Rest) > 0 && err == nil; {
		edit := jsonEdit{op: replication.JsonDiffOperation(c.Uint(1))}
		path, rooted := strings.CutPrefix(string(c.Bytes(c.Packed())), "$")
		if edit.op != replication.JsonDiffOperationRemove {
			edit.value, err = unpackJSON(c.Bytes(c.Packed()))
		}
		if err != nil || c.Err != nil || !rooted {
			return null, errMalformed
		}
		document, err = edit.apply(document, path)
	}
	return text(printJSON(document)), err
}

type jsonEdit struct {
	op    replication.JsonDiffOperation
	value any
}

// apply returns the node with the edit made at a path below it, such as .a[2].
func (e jsonEdit) apply(node any, path string) (edited any, err error) {
	if path == "" {
		return e.value, nil
	}
	switch node := node.(type) {
	case map[string]any:
		key, rest, ok := cutMember(path)
		switch {
		case !ok:
			return nil, errMalformed
		case rest == "" && e.op == replication.JsonDiffOperationRemove:
			delete(node, key)
		default:
			node[key], err = e.apply(node[key], rest)
		}
		return node, err
	case []any:
		i, rest, ok := cutIndex(path, len(node))
		switch {
		case ok && rest == "" && e.op == replication.JsonDiffOperationInsert:
			return slices.Insert(node, min(i, len(node)), e.value), nil
		case !ok || i >= len(node):
			return nil, errMalformed
		case rest == "" && e.op == replication.JsonDiffOperationRemove:
			return slices.Delete(node, i, i+1), nil
		}
		node[i], err = e.apply(node[i], rest)
		return node, err
	}
	return nil, errMalformed
}

func cutMember(path string) (key, rest string, ok bool) {
	if path, ok = strings.CutPrefix(path, "."); !ok {
		return "", "", false
	}
	if strings.HasPrefix(path, `"`) {
		decoder := json.NewDecoder(strings.NewReader(path))
		err := decoder.Decode(&key)
		return key, path[decoder.InputOffset():], err == nil
	}
	end := strings.IndexAny(path+".", ".[")
	return path[:end], path[end:], true
}

func cutIndex(path string, length int) (i int, rest string, ok bool) {
	index, rest, closed := strings.Cut(path, "]")
	index, opened := strings.CutPrefix(index, "[")
	index, fromEnd := strings.CutPrefix(index, "last")
	if fromEnd && index == "" {
		index = "0"
	}
	i, err := strconv.Atoi(index)
	if fromEnd {
		i = max(0, length-1+i)
	}
	return i, rest, opened && closed && err == nil && i >= 0
}
