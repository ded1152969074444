package secret

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/kamend/kamend/kubeops/object"
)

// IsRef reports whether ref names a Secret.
func IsRef(ref object.Ref) bool { return ref.Type() == "Secret" }

// ShownPath returns a path as the user sees it: a Secret's text is under
// stringData. Typed is the user's own spelling, if there is one, and stored are
// versions of the object, the best first.
func ShownPath(ref object.Ref, path object.Path, typed object.Object, stored ...object.Object) object.Path {
	if len(path) != 2 || !Holds(path) || !IsRef(ref) {
		return path
	}
	asText, asData := object.Fields(StringData, path[1].Field), object.Fields(Data, path[1].Field)
	for i, o := range append([]object.Object{typed}, stored...) {
		value, inData := asData.Get(o)
		switch {
		case object.Has(o, asText), inData && i > 0 && encodesText(value):
			return asText
		case inData:
			return asData
		}
	}
	return path
}

func encodesText(value any) bool {
	encoded, ok := value.(string)
	_, isText := Text(encoded)
	return ok && isText
}

// StoredPath undoes ShownPath.
func StoredPath(ref object.Ref, path object.Path) object.Path {
	if Holds(path) && IsRef(ref) {
		return append(object.Fields(Data), path[1:]...)
	}
	return path
}

// MayHold reports whether p, in a Secret, leads to a value or to where a copy of
// one may be.
func MayHold(p object.Path) bool {
	if len(p) > 1 && p[0].Field == "metadata" {
		return p[1].Field == "annotations" || !slices.Contains(publicMetadata, p[1].Field)
	}
	return len(p) == 0 || p[0].Field == "metadata" || !slices.Contains(publicFields, p[0].Field)
}

var notInKey = regexp.MustCompile(`[^-._a-zA-Z0-9]`)

// StrayKeys lists the keys of a Secret that no server takes. A slip makes one out of
// a value, as in {password:hunter2}, so they must be refused without being named.
func StrayKeys(o object.Object) (paths []object.Path) {
	if !Is(o) {
		return nil
	}
	for _, path := range valuePaths(o) {
		isLabel := len(path) > 2 // or an annotation, whose key may have a slash
		if !isLabel && notInKey.MatchString(path[len(path)-1].Field) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Unmentioned stands in a sentence for a value that is not spelled out.
const Unmentioned = "another value"

// Mention spells the value at a path for use within a sentence. It is Unmentioned
// for a Secret's, and for one that is too long for a sentence.
func Mention(ref object.Ref, path object.Path, value any) string {
	const longest = 60
	if IsRef(ref) && MayHold(path) {
		return Unmentioned
	}
	switch v := value.(type) {
	case object.Object, []any:
		return Unmentioned
	case string:
		if len(v) > longest {
			return Unmentioned
		}
		return fmt.Sprintf("%q", v)
	}
	return fmt.Sprint(value)
}
