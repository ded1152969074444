package object

import "maps"

// The places where an object records who wrote what.
var (
	ManagedFieldsPath = Fields("metadata", "managedFields")
	LastAppliedPath   = Fields("metadata", "annotations", LastApplied)
)

// ServerMetadata are the fields of metadata that only the server sets.
var ServerMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds",
}

// UID returns the uid of o, or "".
func UID(o Object) string { return String(o, "metadata", "uid") }

// Version returns the resourceVersion of o, or "".
func Version(o Object) string { return String(o, "metadata", "resourceVersion") }

// Label returns a label of o, or "".
func Label(o Object, key string) string { return String(o, "metadata", "labels", key) }

// Annotation returns an annotation of o, or "".
func Annotation(o Object, key string) string { return String(o, "metadata", "annotations", key) }

// ManagedFields returns the entries of o's managedFields.
func ManagedFields(o Object) []any { return List(o, "metadata", "managedFields") }

// LastAppliedText returns o's last-applied annotation, or "".
func LastAppliedText(o Object) string { return Annotation(o, LastApplied) }

// Terminating reports whether o is being deleted.
func Terminating(o Object) bool { return At(o, "metadata", "deletionTimestamp") != nil }

// WithoutServerMetadata returns o less its ServerMetadata.
func WithoutServerMetadata(o Object) Object {
	metadata := maps.Clone(Map(o, "metadata"))
	for _, k := range ServerMetadata {
		delete(metadata, k)
	}
	return With(o, metadata, "metadata")
}

// WithoutLastApplied also drops an annotations map that holds nothing else.
func WithoutLastApplied(o Object) Object {
	o = Without(o, "metadata", "annotations", LastApplied)
	if annotations := Map(o, "metadata", "annotations"); annotations != nil && len(annotations) == 0 {
		return Without(o, "metadata", "annotations")
	}
	return o
}

// NamedLike returns part with the type, name and namespace of whole.
func NamedLike(part, whole Object) Object {
	for _, keys := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if v := At(whole, keys...); v != nil {
			part = With(part, v, keys...)
		}
	}
	return part
}

// RestartedAtPath is where a workload has the time of its last restart.
var RestartedAtPath = Fields("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
