package edit

import (
	"slices"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/rules"
)

// CanResize reports whether the buffer is an edit of Pods, which can go through
// the resize subresource or not.
func (s *Session) CanResize() bool {
	b := s.buffer
	return b != nil && !b.FromFile && (b.Subresource == "" || b.Subresource == rules.Resize) &&
		!slices.ContainsFunc(b.Objects, func(ref object.Ref) bool { return ref.Type() != "Pod" })
}

// ToggleResize sends the same buffer through the resize subresource, or no longer.
// It needs CanResize, and takes effect with the next Batch.
func (s *Session) ToggleResize() {
	draft := s.buffer.Draft
	if draft.Subresource == "" {
		draft.Subresource = rules.Resize
	} else {
		draft.Subresource = ""
	}
	s.describe(draft)
}
