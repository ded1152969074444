package verdict

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kamend/kamend/kubeops/crd"
	"github.com/kamend/kamend/kubeops/object"
)

// Needs reports whether pushing another object of the batch first may lift the
// server's refusal of a.
func Needs(a Attempt, refusal error, other Attempt) bool {
	inReach := other.Ref.Namespace == "" || other.Ref.Namespace == a.Ref.Namespace
	if !inReach || rbacRefusal.MatchString(refusal.Error()) {
		return false
	}
	if other.Live == nil && isMissing(refusal, other.Ref) {
		return true
	}
	lifts := prerequisites[other.Ref.Type()]
	return lifts != nil && lifts(a, refusal, other)
}

// prerequisites are the kinds whose change decides what the server takes of others.
var prerequisites = map[string]func(a Attempt, refusal error, other Attempt) bool{
	crd.Type:        definitionLifts,
	"ResourceQuota": quotaLifts,
	"LimitRange": func(_ Attempt, refusal error, _ Attempt) bool {
		return apierrors.IsForbidden(refusal) && limitRangeRefusal.MatchString(refusal.Error())
	},
	"Namespace": func(a Attempt, refusal error, namespace Attempt) bool {
		const level = "pod-security.kubernetes.io/enforce"
		changed := object.Label(namespace.Live, level) != object.Label(namespace.Desired, level)
		return changed && namespace.Ref.Name == a.Ref.Namespace && strings.Contains(refusal.Error(), "violates PodSecurity")
	},
	"StorageClass.storage.k8s.io": func(a Attempt, refusal error, class Attempt) bool {
		return class.Desired["allowVolumeExpansion"] == true && class.Ref.Name == object.String(a.Live, "spec", "storageClassName") &&
			strings.Contains(refusal.Error(), claimCannotGrow)
	},
}

var (
	limitRangeRefusal = regexp.MustCompile(`(?:(?:minimum|maximum) \S+ usage|\S+ max limit to request ratio) per |failed quota: .*must specify`)
	quotaRefusal      = regexp.MustCompile(`exceeded quota: (\S+), requested: (\S+), used: (\S+), limited:`)
)

func isMissing(refusal error, ref object.Ref) bool {
	said := refusal.Error()
	return strings.Contains(said, fmt.Sprintf("%q not found", ref.Name)) || strings.Contains(said, "with name "+ref.Name+" was found")
}

// quotaLifts reports whether the quota that refused will have room for the request.
func quotaLifts(_ Attempt, refusal error, quota Attempt) bool {
	m := quotaRefusal.FindStringSubmatch(refusal.Error())
	if m == nil || m[1] != quota.Ref.Name {
		return false
	}
	used := amounts(m[3])
	for name, total := range amounts(m[2]) {
		total.Add(used[name])
		limit, ok := object.Quantity(object.At(quota.Desired, "spec", "hard", name))
		if ok && limit.Cmp(total) < 0 {
			return false
		}
	}
	return true
}

// amounts reads "pods=1,requests.cpu=500m".
func amounts(list string) map[string]resource.Quantity {
	all := map[string]resource.Quantity{}
	for entry := range strings.SplitSeq(list, ",") {
		name, amount, _ := strings.Cut(entry, "=")
		all[name], _ = resource.ParseQuantity(amount) // the server spelled it
	}
	return all
}

// definitionLifts reports whether the refusal comes from a part of the schema
// that the batch changes.
func definitionLifts(a Attempt, refusal error, definition Attempt) bool {
	if !crd.Defines(definition.Desired, a.Ref) || apierrors.IsForbidden(refusal) || IsFieldConflict(refusal) || isDenial(refusal.Error()) {
		return false
	}
	version := a.Ref.GVK().Version
	before, after := crd.OpenAPI(definition.Live, version), crd.OpenAPI(definition.Desired, version)
	stands := func(c cause) bool { return sameKeywordsAlong(c.path, before, after) }
	return !object.Equal(before, after) && !slices.ContainsFunc(causesOf(refusal), stands)
}

// sameKeywordsAlong reports whether two schemas say the same of the value at
// path, and of each value around it.
func sameKeywordsAlong(path object.Path, a, b object.Object) bool {
	own := func(s object.Object) object.Object {
		s = maps.Clone(s)
		for _, keyword := range []string{"properties", "items", "additionalProperties", "description"} {
			delete(s, keyword)
		}
		return s
	}
	if len(path) > 0 && path[0].Field == "metadata" && object.At(a, "properties", "metadata", "properties") == nil {
		return true
	}
	inner := func(s object.Object, step object.Step) object.Object {
		if step.Item {
			return object.Map(s, "items")
		}
		if named := object.Map(s, "properties", step.Field); named != nil {
			return named
		}
		return object.Map(s, "additionalProperties")
	}
	for _, step := range path {
		if !object.Equal(own(a), own(b)) {
			return false
		}
		a, b = inner(a, step), inner(b, step)
	}
	return object.Equal(own(a), own(b))
}
