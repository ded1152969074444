package tidy

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// IsExport reports whether o was read from a cluster rather than written.
func IsExport(o object.Object) bool {
	return !object.IsEmpty(object.At(o, "metadata", "uid")) || !object.IsEmpty(object.At(o, "metadata", "resourceVersion"))
}

// LastApplied returns the manifest in o's last-applied annotation, if there is
// one that can be read.
func LastApplied(o object.Object) (object.Object, bool) {
	var applied object.Object
	text := object.LastAppliedText(o)
	if json.Unmarshal([]byte(text), &applied) != nil {
		return nil, false
	}
	return applied, applied != nil
}

// Poisoned reports whether o's last-applied annotation holds server metadata or
// status, as it does after an export was applied. The blanks that generators
// leave, such as creationTimestamp: null and status: {}, are harmless.
func Poisoned(o object.Object) bool {
	applied, _ := LastApplied(o)
	return holdsState(applied)
}

func holdsState(manifest object.Object) bool {
	meta := object.Map(manifest, "metadata")
	return !blank(manifest["status"]) || !blank(meta["managedFields"]) ||
		slices.ContainsFunc(identityFields, func(key string) bool { return !blank(meta[key]) })
}

// blank reports whether v holds nothing but empty values.
func blank(v any) bool {
	m, ok := v.(object.Object)
	if !ok {
		return object.IsEmpty(v)
	}
	for _, field := range m {
		if !blank(field) {
			return false
		}
	}
	return true
}

// Healed returns the manifest in o's last-applied annotation without the server
// state in it and the defaults that came with that, or nil if there is none. A
// manifest that is not poisoned is returned whole: its defaults were written.
func Healed(o object.Object, s *schema.Schema) object.Object {
	applied, _ := LastApplied(o)
	if !holdsState(applied) {
		return applied
	}
	root := survey(applied, s, managerClaims(o))
	// A binding always spells this default, so it did not come with the export.
	root.at("roleRef", "apiGroup").mark(written)
	return root.without(func(n *node, empty bool) bool {
		switch n.origin {
		case handy:
			return !n.declared()
		case nodePort:
			return !n.claimedBy(person)
		case generated, derived, bookkeeping:
			return true
		}
		return hiddenInClean(n, empty)
	})
}
