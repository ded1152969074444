package tidy

import (
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Showing returns the tidiest view that has the value at a path of live. The
// path is as the user sees it: a Secret's text is under stringData.
func Showing(live object.Object, path object.Path, s *schema.Schema) View {
	want, exists := path.Get(secret.Decode(live))
	if !exists {
		return Clean
	}
	for _, view := range []View{Clean, Defaults} {
		shown, present := path.Get(secret.Decode(Show(live, view, s)))
		if present && object.Equal(shown, want) {
			return view
		}
	}
	return Raw
}
