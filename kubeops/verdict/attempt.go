// Package verdict says what the server's answers mean: the result of a dry run,
// a refusal, an object as it was stored, or one that is read back after a write
// got no answer. The package is pure: it is given the answers.
package verdict

import (
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Attempt is a write, or its dry run, as far as is needed to read the answer.
type Attempt struct {
	intent.State
	Action intent.Action
	// Desired is what the write is to bring about, and Ops are the user's changes.
	Desired object.Object
	Ops     []change.Op
	Manager string
	// Applies is true for a server-side apply.
	Applies bool
	// Manifest is the document that is pushed, or nil for a change.
	Manifest object.Object
	// Typed is the user's own text of the object, or nil.
	Typed object.Object
	// OtherVersions are the schemas of a custom resource's other versions, if they have been fetched.
	OtherVersions []*schema.Schema
	// Advice is what Foresee returned. The server's word overrides it.
	Advice []finding.Finding
}

// shownPath spells path as the user sees it.
func (a Attempt) shownPath(path object.Path) object.Path {
	return secret.ShownPath(a.Ref, path, a.Typed, a.Desired, a.Live)
}

// ruleAt returns the advice of a kind that concerns path.
func (a Attempt) ruleAt(kind finding.Kind, path object.Path) (finding.Finding, bool) {
	i := slices.IndexFunc(a.Advice, func(f finding.Finding) bool { return f.Kind == kind && f.Path.Overlaps(path) })
	if i < 0 {
		return finding.Finding{}, false
	}
	return a.Advice[i], true
}
