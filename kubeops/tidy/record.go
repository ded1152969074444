package tidy

import (
	"encoding/json"

	"github.com/kamend/kamend/kubeops/object"
)

// WithLastApplied returns o with a manifest in its last-applied annotation,
// spelled as kubectl spells it.
func WithLastApplied(o, applied object.Object) object.Object {
	data, _ := json.Marshal(applied) // content is JSON by construction
	return object.Put(o, object.LastAppliedPath, string(data)+"\n")
}
