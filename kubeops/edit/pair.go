package edit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

// pair finds, for each document, the base that it was made from: the one of its
// name, or else the most alike of its kind, which it renames. A base whose document
// was deleted is left alone.
func (s *Session) pair(docs []*manifest.Document) ([]int, error) {
	pairs, used := slices.Repeat([]int{-1}, len(docs)), make([]bool, len(s.held.Bases))
	for _, fits := range []func(doc, base object.Ref) bool{
		object.Ref.Same,
		func(doc, base object.Ref) bool { return doc.Type() == base.Type() && doc.Name == base.Name },
		func(doc, base object.Ref) bool { return doc.Type() == base.Type() },
		func(_, _ object.Ref) bool { return true },
	} {
		for d, doc := range docs {
			var free []int
			for i, base := range s.held.Bases {
				if pairs[d] < 0 && !used[i] && fits(doc.Ref(), object.RefOf(base)) {
					free = append(free, i)
				}
			}
			if free != nil {
				pairs[d] = s.mostAlike(doc, free)
				used[pairs[d]] = true
			}
		}
	}
	for d, doc := range docs {
		twice := slices.ContainsFunc(docs[:d], func(other *manifest.Document) bool { return other.Ref().Same(doc.Ref()) })
		switch {
		case pairs[d] < 0 && len(used) == 1:
			return nil, &manifest.Error{Line: docs[1].Start(), Message: "a second document; this buffer is for one object, and kamend apply is for new ones"}
		case pairs[d] < 0:
			return nil, &manifest.Error{Line: doc.Start(), Message: "one document more than the objects that were opened; kamend apply is for new ones"}
		case twice:
			return nil, &manifest.Error{Line: doc.Start(), Message: fmt.Sprintf("%s is in the buffer twice", doc.Ref())}
		}
	}
	return pairs, nil
}

func (s *Session) mostAlike(doc *manifest.Document, bases []int) int {
	if len(bases) == 1 {
		return bases[0]
	}
	typed, _ := doc.Decode(nil) // a fault shows when the document is read
	distance := func(i int) int { return len(change.Diff(s.held.Shown[i], typed, nil)) }
	return slices.MinFunc(bases, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
}
