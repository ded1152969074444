package change

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// ItemKeys returns the keys by which a diff names each item of a list. They are
// nil for an item that only its position tells from the others.
func ItemKeys(list []any, s *schema.Schema) [][]object.Key { return uniqueKeys(list, s) }
