package schema

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

func (e *edit) rename(from, to Name) {
	if from == to {
		return
	}
	table := e.table(from)
	if table == nil && e.here(from) && e.tokens.find("IF", "EXISTS") >= 0 {
		return
	}
	if table != nil {
		delete(e.own().Tables, from.Table)
	}
	if e.here(to) {
		e.own().Tables[to.Table] = cmp.Or(table, &Table{Unknown: "it came from a table whose definition was never seen"})
		e.effect(Rewritten, to.Table, "")
	}
	// Foreign keys follow their parent to its new name.
	refers := func(key ForeignKey) bool { return key.Parent == from }
	for name, child := range e.Catalog.Tables {
		if !slices.ContainsFunc(child.ForeignKeys, refers) {
			continue
		}
		child = child.clone()
		for i, key := range child.ForeignKeys {
			if refers(key) {
				child.ForeignKeys[i].Parent = to
			}
		}
		e.own().Tables[name] = child
	}
}

func (e *edit) drop(name Name) {
	if e.table(name) != nil {
		delete(e.own().Tables, name.Table)
		e.effect(Dropped, name.Table, "")
	}
}

func (e *edit) dropDatabase(database string) {
	for _, table := range slices.Sorted(maps.Keys(e.Catalog.Tables)) {
		e.drop(Name{e.Catalog.Key(database), table})
	}
}

func (e *edit) alterDatabase(node *ast.AlterDatabaseStmt) {
	if !e.here(Name{Database: e.Catalog.Key(cmp.Or(node.Name.O, e.Database))}) {
		return
	}
	for _, option := range node.Options {
		if option.Tp == ast.DatabaseOptionCharset || option.Tp == ast.DatabaseOptionCollate {
			e.own().Charset = charsetOf(option.Value)
		}
	}
}
