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
	// Guessed is set if the key may as well be in another source of the same volume.
	Guessed bool
	// Port is the name or number of the one port of the target that is used, or "".
	Port string
	// Path is the field that names the target, and PartPath the one with its key or port, if any.
	Path, PartPath object.Path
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

	Claim    Use = "volume's claim"
	OwnClaim Use = "claim of one of its Pods"
	Storage  Use = "storage class"
	Identity Use = "service account"
	// Class is one that admission looks up for each Pod.
	Class Use = "class of its Pods"
	// Controller is the class that says who serves an Ingress or Gateway.
	Controller Use = "class"
	Backend    Use = "backend"
	Parent     Use = "gateway"
	TLS        Use = "certificate"
	Scaled     Use = "scale target"
	Grant      Use = "role"
	Subject    Use = "subject"
	Webhook    Use = "webhook's server"
)

// Of returns the references that o makes, in the order of the table.
func Of(o object.Object) (all []Reference) {
	ref, top := object.RefOf(o), place{content: o}
	if keys, hasPods := podSpecs[ref.Type()]; hasPods {
		all = place{content: object.Map(o, keys...), path: object.Fields(keys...), top: &top}.references(podTable, ref.Namespace)
	}
	for _, entry := range table {
		if entry.Kind == ref.Kind && entry.Type() == ref.Type() {
			all = append(all, top.references(entry.rows, ref.Namespace)...)
		}
	}
	return all
}

func (p place) references(rows []row, namespace string) (all []Reference) {
	for _, row := range rows {
		for _, at := range p.find(row.at) {
			r := Reference{Target: row.target, Path: at.path.Field(row.name), Optional: at.content["optional"] == true, Use: row.use}
			r.Target.Name = object.String(at.content, row.name)
			if !slices.Contains(clusterWide, row.target) {
				r.Target.Namespace = namespace
			}
			switch {
			case r.Target.Name == "":
			case row.refine == nil:
				all = append(all, r)
			default:
				all = append(all, row.refine(r, at, p)...)
			}
		}
	}
	return all
}

// IsConfig reports whether ref is a ConfigMap or a Secret.
func IsConfig(ref object.Ref) bool {
	return ref.APIVersion == "v1" && (ref.Kind == configMap.Kind || ref.Kind == secret.Kind)
}
