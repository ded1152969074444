package edit

import (
	"fmt"
	"slices"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/store"
)

// pair finds, for each document, the base that it was made from: the one of its
// name, or else the most alike of its kind, which it renames. A base whose document
// was deleted is left alone.
func pair(draft store.Draft, docs []*manifest.Document) ([]int, error) {
	pairs, used := slices.Repeat([]int{-1}, len(docs)), make([]bool, len(draft.Bases))
	for _, group := range []func(object.Ref) [3]string{
		identity,
		func(r object.Ref) [3]string { return [3]string{r.Type(), r.Name} },
		func(r object.Ref) [3]string { return [3]string{r.Type()} },
		func(object.Ref) [3]string { return [3]string{} },
	} {
		free, unpaired := map[[3]string][]int{}, map[[3]string][]int{}
		for i, base := range draft.Bases {
			if key := group(object.RefOf(base)); !used[i] {
				free[key] = append(free[key], i)
			}
		}
		for d, doc := range docs {
			if key := group(doc.Ref()); pairs[d] < 0 {
				unpaired[key] = append(unpaired[key], d)
			}
		}
		for key, bases := range free {
			take := mostAlike(draft, bases)
			for _, d := range unpaired[key][:min(len(bases), len(unpaired[key]))] {
				pairs[d] = take(docs[d])
				used[pairs[d]] = true
			}
		}
	}
	seen := map[[3]string]bool{}
	for d, doc := range docs {
		twice := seen[identity(doc.Ref())]
		seen[identity(doc.Ref())] = true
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

// identity is equal for references that name the same object.
func identity(r object.Ref) [3]string { return [3]string{r.Type(), r.Name, r.Namespace} }

// mostAlike returns a function that gives out each of bases once, to the
// document that is most like it.
func mostAlike(draft store.Draft, bases []int) func(*manifest.Document) int {
	if len(bases) == 1 {
		return func(*manifest.Document) int { return bases[0] }
	}
	shown := make([]object.Object, len(bases))
	for n, i := range bases {
		shown[n] = draft.Shown[i]
	}
	pool := change.NewPool(shown)
	return func(doc *manifest.Document) int {
		typed, _ := doc.Decode(nil) // a fault shows when the document is read
		return bases[pool.Take(typed)]
	}
}
