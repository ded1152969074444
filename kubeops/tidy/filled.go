package tidy

import (
	"sync"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// FilledIn returns a test for whether the cluster filled in a value of o. The
// test is not safe for concurrent use.
func FilledIn(o object.Object, s *schema.Schema) func(object.Path) bool {
	bare := sync.OnceValue(func() object.Object { return Bare(o, s) })
	toBare := sync.OnceValue(func() *change.Translator { return change.NewTranslator(o, bare(), s) })
	return func(path object.Path) bool {
		at := toBare().Translate(path)
		return path[0].Field != "status" && (len(at) < len(path) || !object.Has(bare(), at))
	}
}
