package intent

import (
	"errors"

	"github.com/kamend/kamend/kubeops/object"
)

// Set is the edit that would turn what was opened into typed, made without an
// editor. Typed keeps the object's identity.
func Set(o Opened, typed object.Object) (Intent, error) {
	if tooLarge(typed) {
		return nil, errors.New(tooLargeMessage)
	}
	in, _ := o.editTo(&Source{Typed: typed})
	return in, nil
}
