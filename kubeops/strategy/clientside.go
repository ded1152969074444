package strategy

import (
	"fmt"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// replacingLastApplied removes what last-applied has and the manifest leaves out.
func replacingLastApplied(g intent.Goal, _ string) object.Object {
	return g.Replacing(lastApplied(g), nil)
}

// lastApplied returns the live object's last-applied without any server state.
func lastApplied(g intent.Goal) object.Object {
	applied, _ := tidy.LastApplied(g.Live)
	if tidy.Poisoned(g.Live) {
		applied = tidy.Healed(g.Live, g.Schema)
	}
	return secret.Encode(applied)
}

// recordApplied puts the manifest, or else the change, in last-applied.
func recordApplied(g intent.Goal, desired object.Object) (object.Object, error) {
	applied := desired
	if g.Manifest != nil {
		applied = g.Manifest.Written
	} else if g.Live != nil {
		clean := tidy.Show(g.Live, tidy.Clean, g.Schema)
		changed := desired
		if g.Paused != nil {
			changed = pause.AsBefore(g.Ref, g.Live, desired, g.Paused) // or the next apply would lift it
		}
		applied = change.WriteInto(lastApplied(g), clean, object.WithoutLastApplied(g.Live), object.WithoutLastApplied(changed), g.Schema)
		applied = object.NamedLike(object.Without(object.Remove(applied, object.ManagedFieldsPath), "status"), g.Live)
	}
	if old, ok := tidy.LastApplied(g.Live); ok && object.Equal(withoutBlanks(old), withoutBlanks(applied)) {
		return desired, nil
	}
	desired = tidy.WithLastApplied(desired, applied)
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

// withoutBlanks takes out what kubectl and generators leave in a manifest, and
// what makes no difference to it: annotations: {}, creationTimestamp: null, status: {}.
func withoutBlanks(applied object.Object) object.Object {
	applied = object.WithoutLastApplied(applied)
	for _, keys := range [][]string{{"metadata", "creationTimestamp"}, {"status"}} {
		if object.IsBlank(object.At(applied, keys...)) {
			applied = object.Without(applied, keys...)
		}
	}
	return applied
}

// forgetOldSecrets blanks, in a Secret's last-applied, each value that changes.
// The key stays, so that kubectl still knows that the file had it.
func forgetOldSecrets(g intent.Goal, desired object.Object) (object.Object, error) {
	if !secret.Is(desired) {
		return desired, nil
	}
	applied, _ := tidy.LastApplied(desired)
	blanked := false
	for key, was := range object.Map(g.Live, secret.Data) {
		for _, field := range []string{secret.Data, secret.StringData} {
			values := object.Map(applied, field)
			if values[key] != nil && values[key] != "" && !object.Equal(was, object.At(desired, secret.Data, key)) {
				values[key], blanked = "", true // applied was just parsed, so nothing shares it
			}
		}
	}
	if !blanked {
		return desired, nil
	}
	return tidy.WithLastApplied(desired, applied), nil
}
