package review

import (
	"slices"

	"github.com/kamend/kamend/keymap"
	"github.com/kamend/kamend/kubeops/breakage"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/screen"
	"github.com/kamend/kamend/tui/uses"
)

// related returns the other objects that the findings name.
func (s *shown) related() (links []breakage.Link) {
	seen := map[object.Ref]bool{}
	for _, f := range s.findings() {
		for _, ref := range f.Related {
			if !seen[ref] {
				seen[ref], links = true, append(links, breakage.Link{Relation: breakage.Relation(f.Kind), Ref: ref, How: f.Message})
			}
		}
	}
	return links
}

func relatedOffer(s *shown) []offer {
	switch links := s.related(); len(links) {
	case 0:
		return nil
	case 1:
		return []offer{{keymap.ShowUses, "goes to " + links[0].Ref.String() + ", and comes back here."}}
	default:
		return []offer{{keymap.ShowUses, "lists the " + text.Count(len(links), "object") + " named here, and comes back."}}
	}
}

// showRelated is the handler of that offer. The user may change those objects, so the review is made again after.
func (m *Model) showRelated() keymap.Handler {
	s := m.display.shown
	has := slices.ContainsFunc(s.findings(), func(f finding.Finding) bool { return f.Related != nil })
	return keymap.On(keymap.ShowUses, func() {
		namespace := m.display.current().Plan.Ref.Namespace
		m.dropReview(away)
		m.Request(screen.Open{Model: uses.Named(m.Env, namespace, s.related())})
	}).DisabledIf(!has, "No finding names another object.").Unlisted()
}
