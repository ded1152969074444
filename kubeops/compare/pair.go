// Package compare sets objects beside those of the same names in another
// namespace or context. It only reads.
package compare

import (
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/pause"
	"github.com/kamend/kamend/kubeops/recorded"
	"github.com/kamend/kamend/kubeops/report"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

// Result is how two objects compare. Scripts rely on its values.
type Result string

// The results.
const (
	Same      Result = "same"
	Different Result = "different"
	OnlyHere  Result = "only-here"
	OnlyThere Result = "only-there"
)

// Pair is an object on this side and its namesake on the other.
type Pair struct {
	// Ref names the object on this side, whether it exists or not.
	Ref    object.Ref
	Result Result
	// Differences lead from this side to the other, with no Secret's value
	// masked. There are none unless both sides have the object.
	Differences []change.Op

	// here and there are without what each cluster chose for itself.
	here, there object.Object
	// liveThere is the other object whole.
	liveThere object.Object
	schema    *schema.Schema
}

// NewPair compares two live objects, of which one may be nil.
func NewPair(ref object.Ref, here, there object.Object, hereSchema, thereSchema *schema.Schema) Pair {
	p := Pair{Ref: ref, Result: Same, liveThere: there, schema: hereSchema}
	if here != nil {
		p.here = secret.Decode(tidy.Portable(pause.Unpaused(here), hereSchema))
	}
	if there != nil {
		p.there = secret.Decode(tidy.Portable(pause.Unpaused(there), thereSchema))
	}
	switch {
	case here == nil:
		p.Result = OnlyThere
	case there == nil:
		p.Result = OnlyHere
	default:
		p.there = change.Revert(p.there, slices.DeleteFunc(change.Diff(p.here, p.there, hereSchema), func(op change.Op) bool {
			return !namesOwnNamespace(op, ref.Namespace, object.RefOf(there).Namespace)
		}))
		p.Differences = change.Diff(p.here, p.there, hereSchema)
	}
	if len(p.Differences) > 0 {
		p.Result = Different
	}
	return p
}

// trackingMarks are the labels and annotations in which tools note where an object came from.
var trackingMarks = []string{
	"meta.helm.sh/", "argocd.argoproj.io/", "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/", "app.kubernetes.io/instance",
	"cert-manager.io/inject-ca-from", "config.k8s.io/owning-inventory",
}

// namesOwnNamespace reports whether two values differ only in that each names
// the namespace that it is in, in a reference or a tracking mark.
func namesOwnNamespace(op change.Op, here, there string) bool {
	from, fromText := op.From.(string)
	to, toText := op.To.(string)
	if !fromText || !toText || here == there {
		return false
	}
	name := op.Path[len(op.Path)-1].Field
	if op.Path[0].Field == "metadata" && slices.ContainsFunc(trackingMarks, func(mark string) bool { return strings.HasPrefix(name, mark) }) {
		return differOnlyBy(from, to, here, there)
	}
	isData := secret.Holds(op.Path)
	return name == "namespace" && !isData && from == here && to == there
}

// differOnlyBy reports whether b is a with some of its mentions of one word replaced by another.
func differOnlyBy(a, b, inA, inB string) bool {
	// next holds the offsets in b that each offset in a can be reached with.
	next := map[int][]int{0: {0}}
	for i := range len(a) {
		for _, j := range slices.Compact(slices.Sorted(slices.Values(next[i]))) {
			if j < len(b) && a[i] == b[j] {
				next[i+1] = append(next[i+1], j+1)
			}
			if strings.HasPrefix(a[i:], inA) && strings.HasPrefix(b[j:], inB) {
				next[i+len(inA)] = append(next[i+len(inA)], j+len(inB))
			}
		}
	}
	return slices.Contains(next[len(a)], len(b))
}

// Diff returns both sides for printing. Secret values are masked unless reveal is set.
func (p Pair) Diff(reveal bool) report.Diff {
	c := report.Change{Action: intent.Updating, View: tidy.Raw, Result: secret.Encode(p.there)}
	c.Ref, c.Live, c.Schema = p.Ref, secret.Encode(p.here), p.schema
	if p.Result == OnlyHere {
		c.Action = intent.Deleting
	}
	return c.Diff(reveal)
}

// Take returns the change that gives this side the other's values at some of the
// Differences, by their indexes. For an object that is only there, it is a create.
func (p Pair) Take(chosen []int) recorded.Change {
	c := recorded.Change{Object: p.Ref, Action: string(intent.Updating), After: p.liveThere}
	if p.Result == OnlyThere {
		c.Action, c.Ops = string(intent.Creating), change.Diff(nil, p.there, p.schema)
		return c
	}
	var left []change.Op
	taken := map[string]bool{}
	for i, op := range p.Differences {
		if slices.Contains(chosen, i) {
			taken[op.Path.String()] = true
		} else {
			left = append(left, op)
		}
	}
	// Leaving out every entry of a map leaves the map, which nobody chose.
	c.Ops = slices.DeleteFunc(change.Between(p.here, change.Revert(p.there, left), p.schema), func(op change.Op) bool {
		return op.OfEmptyMap() && !taken[op.Path.String()]
	})
	return c
}
