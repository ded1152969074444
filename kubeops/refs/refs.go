// Package refs tells which other objects an object names, and how it uses them.
// Each way of naming one is a row of a table. The package is pure.
package refs

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// Reference is one use of another object.
type Reference struct {
	Target object.Ref
	// Key is the one key of the target that is used, or "" for all of them.
	Key string
	// Except are keys that are not used although Key is "".
	Except []string
	// Path is the field that names the target.
	Path object.Path
	// Optional is set if a Pod starts without the target, or without the key.
	Optional bool
	Use      Use
}

// Covers reports whether the reference uses a key of its target.
func (r Reference) Covers(key string) bool {
	return r.Use != Unmounted && (r.Key == key || r.Key == "" && !slices.Contains(r.Except, key))
}

// Use is how a target is consumed, in words for the user.
type Use string

// The uses.
const (
	Variable Use = "variable"
	EnvFrom  Use = "envFrom"
	// Volume and Projected are mounts whose files the kubelet keeps up to date.
	Volume    Use = "volume"
	Projected Use = "projected volume"
	// SubPath is a mount that keeps the files that the container started with.
	SubPath Use = "subPath"
	// InitMount is a mount in an init container, which has ended once the Pod runs.
	InitMount Use = "init container's mount"
	// Unmounted is a volume that no container mounts.
	Unmounted Use = "volume that is not mounted"
	// Driver is the login of a storage driver, for when it mounts a volume.
	Driver    Use = "storage login"
	ImagePull Use = "image pull"
)

// Of returns the references that o makes, in the order of the table.
func Of(o object.Object) (all []Reference) {
	ref := object.RefOf(o)
	keys, hasPods := podSpecs[ref.Type()]
	if !hasPods {
		return nil
	}
	spec := place{content: object.Map(o, keys...), path: object.Fields(keys...)}
	for _, row := range podTable {
		for _, at := range spec.find(row.at) {
			name := object.String(at.content, row.name)
			if name == "" {
				continue
			}
			r := Reference{
				Target: object.Ref{APIVersion: row.target.APIVersion, Kind: row.target.Kind, Namespace: ref.Namespace, Name: name},
				Path:   at.path.Field(row.name), Optional: at.content["optional"] == true, Use: row.use,
			}
			if row.refine == nil {
				all = append(all, r)
			} else {
				all = append(all, row.refine(r, at, spec)...)
			}
		}
	}
	return all
}

// IsConfig reports whether ref is a ConfigMap or a Secret.
func IsConfig(ref object.Ref) bool {
	return ref.APIVersion == "v1" && (ref.Kind == configMap.Kind || ref.Kind == secret.Kind)
}
