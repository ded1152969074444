// Package source is what the ways of writing a change into files have in common:
// a checkout with edits that are not yet written, the goal of a backport, and how
// near a rendering comes to that goal.
package source

import (
	"context"

	"github.com/kamend/kamend/kubeops/object"
)

// Source is one way from files to objects: a manifest, an overlay or a release.
type Source interface {
	// String names it within a sentence, such as "the overlay deploy/prod".
	String() string
	// Render returns the objects that it deploys from the files, with their pending edits.
	Render(context.Context, Files) ([]object.Object, error)
	// Place edits the files so that they render as the goal wants. Other things may
	// move too, if there is no other way. An error is a sentence for the user on why it cannot.
	Place(context.Context, Files, Goal) (Placed, error)
}

// Rendered is a Source with what it deploys before any edit.
type Rendered struct {
	Source
	Objects []object.Object
}

// Placed is a change as it stands in a source.
type Placed struct {
	Files Files
	// Notes are sentences for the user, such as why a value went where it did.
	Notes []string
	// Flags are for helm, if there is no values file to write. Objects is then what it renders with them.
	Flags   []string
	Objects []object.Object
	// Secrets have what the edited files spell and a diff must mask, beyond the values of the rendered Secrets.
	Secrets []object.Object
}
