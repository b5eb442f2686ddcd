package mysql

import (
	"slices"

	"github.com/cellarledger/cellarledger/capture/mysql/internal/schema"
)

// A cascade says which changes to a table can reach a selected one through
// foreign keys. InnoDB makes such changes below the layer that writes the log.
type cascade struct {
	onDelete bool
	onUpdate []string // columns
}

// cascadesInto follows the tables' foreign keys upwards. It errs towards too many.
func cascadesInto(catalog *schema.Catalog, tables []string) map[schema.Name]cascade {
	parents := map[schema.Name]cascade{}
	for queue := slices.Clone(tables); len(queue) > 0; queue = queue[1:] {
		child := catalog.Table(queue[0])
		if child == nil {
			continue
		}
		for _, key := range child.ForeignKeys {
			c, seen := parents[key.Parent]
			c.onDelete = c.onDelete || key.OnDelete
			if key.OnUpdate {
				c.onUpdate = append(c.onUpdate, key.ParentColumns...)
			}
			parents[key.Parent] = c
			if !seen && key.Parent.Database == catalog.Key(catalog.Database) {
				queue = append(queue, key.Parent.Table)
			}
		}
	}
	return parents
}
