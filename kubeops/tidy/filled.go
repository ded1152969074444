package tidy

import (
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// FilledIn returns a test for whether the cluster filled in a value of o.
func FilledIn(o object.Object, s *schema.Schema) func(object.Path) bool {
	bare := sync.OnceValue(func() object.Object { return Bare(o, s) })
	return func(path object.Path) bool {
		at := change.Translate(path, o, bare(), s)
		return path[0].Field != "status" && (len(at) < len(path) || !object.Has(bare(), at))
	}
}
