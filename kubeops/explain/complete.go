package explain

import (
	"strings"

	"github.com/kamend/kamend/kubeops/object"
)

// Complete returns the paths below f that a partly typed one may become, one field
// further. If there is only one and it has fields, it comes a second time with a
// dot, so that a shell does not end the word there.
func (f Field) Complete(typed string) (paths []string) {
	start := strings.LastIndex(typed, ".") + 1
	parent, err := object.ParsePath(strings.TrimSuffix(typed[:start], "."))
	if err == nil {
		f, err = f.Find(parent)
	}
	if err != nil {
		return nil
	}
	var only Field
	for _, child := range f.element().fields() {
		// A name with punctuation needs brackets, which a shell would act on.
		if name := child.name(); strings.HasPrefix(name, typed[start:]) && object.Fields(name).String() == name {
			paths, only = append(paths, typed[:start]+name), child
		}
	}
	if len(paths) == 1 && len(only.element().fields()) > 0 {
		paths = append(paths, paths[0]+".")
	}
	return paths
}
