package schemas

import _ "embed"

// Config is the JSON Schema of cellar.yaml, for editors. The program checks more
// than a schema can, such as that the columns exist.
//
//go:embed cellar.schema.json
var Config string
