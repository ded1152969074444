package push

import (
	"encoding/json"
	"fmt"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// lastApplied returns the live object's last-applied without any server state.
func (p *Plan) lastApplied() object.Object {
	if tidy.Poisoned(p.Live) {
		return tidy.Healed(p.Live, p.schema)
	}
	applied, _ := tidy.LastApplied(p.Live)
	return applied
}

// recordApplied returns desired with last-applied as a client-side push leaves it.
func (p *Plan) recordApplied(desired object.Object) (object.Object, error) {
	var applied object.Object
	switch {
	case p.file != nil:
		applied = p.file.written
	case p.Live == nil:
		applied = desired
	default:
		clean := tidy.Show(p.Live, tidy.Clean, p.schema)
		applied = change.WriteInto(secret.Encode(p.lastApplied()), clean, withoutLastApplied(p.Live), withoutLastApplied(desired), p.schema)
		applied = identified(object.Without(object.Remove(applied, managedFieldsPath), "status"), p.Live)
	}
	// kubectl writes an empty annotations map, which is no difference.
	if old, ok := tidy.LastApplied(p.Live); ok && object.Equal(withoutLastApplied(old), withoutLastApplied(applied)) {
		return desired, nil
	}
	desired = withLastApplied(desired, applied)
	size := 0
	for k, v := range object.Map(desired, "metadata", "annotations") {
		s, _ := v.(string)
		size += len(k) + len(s)
	}
	if limit := apivalidation.TotalAnnotationSizeLimitB; size > limit {
		return nil, fmt.Errorf("last-applied would make the annotations %d KiB, and the server takes %d KiB", size/1024, limit/1024)
	}
	return desired, nil
}

// forgetOldValues blanks, in a Secret's last-applied, each value that changes.
// The key stays, so that kubectl still knows that the file had it.
func (p *Plan) forgetOldValues(desired object.Object) object.Object {
	applied, ok := tidy.LastApplied(desired)
	if !ok || !secret.Is(desired) {
		return desired
	}
	old := applied
	for key, was := range object.Map(p.Live, secret.Data) {
		for _, field := range []string{secret.Data, secret.StringData} {
			if !object.Equal(was, object.At(desired, secret.Data, key)) && object.At(applied, field, key) != nil {
				applied = object.With(applied, "", field, key)
			}
		}
	}
	if object.Equal(old, applied) {
		return desired
	}
	return withLastApplied(desired, applied)
}

func withLastApplied(o, applied object.Object) object.Object {
	data, _ := json.Marshal(applied) // content is JSON by construction
	return object.Put(o, lastAppliedPath, string(data)+"\n")
}

// withoutLastApplied also drops an annotations map that holds nothing else.
func withoutLastApplied(o object.Object) object.Object {
	o = object.Without(o, "metadata", "annotations", object.LastApplied)
	if annotations := object.Map(o, "metadata", "annotations"); annotations != nil && len(annotations) == 0 {
		return object.Without(o, "metadata", "annotations")
	}
	return o
}

// identified returns part with the type and name of whole.
func identified(part, whole object.Object) object.Object {
	for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if v := object.At(whole, keys...); v != nil {
			part = object.With(part, v, keys...)
		}
	}
	return part
}
