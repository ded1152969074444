package edit

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/kamend/kamend/kubeops/cluster"
)

// useServedVersions moves a resumed draft, and its buffer, off any API version
// that has been retired since the edit began.
func (s *Session) useServedVersions(ctx context.Context) error {
	draft := s.buffer.Draft
	draft.Objects, draft.Bases, draft.Shown = slices.Clone(draft.Objects), slices.Clone(draft.Bases), slices.Clone(draft.Shown)
	for i, base := range draft.Bases {
		ref, err := s.workspace.Client.ServedRef(ctx, draft.Objects[i], base)
		if err != nil {
			return fmt.Errorf("%w; the draft's text is in %s", err, s.buffer.Path())
		}
		draft.Objects[i], draft.Bases[i], draft.Shown[i] = ref, cluster.InVersion(base, ref), cluster.InVersion(draft.Shown[i], ref)
	}
	if slices.Equal(draft.Objects, s.buffer.Objects) {
		return nil
	}
	content, err := s.buffer.Read()
	if err != nil {
		return fmt.Errorf("cannot read the buffer: %w", err)
	}
	for i, old := range s.buffer.Objects {
		head := regexp.MustCompile(`(?m)^apiVersion: ` + regexp.QuoteMeta(old.APIVersion) + `(\r?\nkind: ` + regexp.QuoteMeta(old.Kind) + `\s)`)
		content = head.ReplaceAll(content, []byte("apiVersion: "+draft.Objects[i].APIVersion+"${1}"))
	}
	return s.buffer.Update(draft, content)
}
