package report

import (
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

// PatchFile returns the change as a JSON patch in YAML, which kustomize and
// kubectl patch both take; for a new object, its manifest. Secret values are in
// it only if reveal is set. It is nil if no value is set.
func (c Change) PatchFile(reveal bool) ([]byte, error) {
	switch {
	case c.Result == nil || c.Action.KeepsValues():
		return nil, nil
	case c.Live == nil:
		_, created := c.sides()
		_, created = masked(nil, secret.Decode(created), reveal)
		return manifest.Print(created), nil
	}
	// Positions in a patch are those of the live lists, hidden items and all.
	before, after := masked(object.WithoutLastApplied(c.Live), object.WithoutLastApplied(c.Result), reveal)
	patch := change.PortablePatch(before, after, c.Schema)
	if len(patch) == 0 {
		return nil, nil
	}
	return yaml.Marshal(patch)
}
