package tidy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kamend/kamend/kubeops/object"
)

// author is how firmly a claim says that a value is wanted.
type author uint8

const (
	// controller is the control plane.
	controller author = iota
	// person created, patched or updated, and so owns the defaults too.
	person
	// declarer applied a manifest that spells the value.
	declarer
)

// claim is the part of last-applied, or of one manager's field set, that lies
// at a value. A field set ends at an atomic list or struct, and so says nothing
// for the defaults inside it.
type claim struct {
	content  any
	fieldSet bool
	by       author
}

var controlPlane = []string{
	"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "cloud-controller-manager",
	"clusterrole-aggregation-controller", "k3s", "k3s-supervisor",
}

func claimsOn(o object.Object) []claim {
	claims := managerClaims(o)
	if applied, ok := LastApplied(o); ok && !holdsState(applied) {
		claims = append(claims, claim{content: applied, by: declarer})
	}
	return claims
}

func managerClaims(o object.Object) []claim {
	var claims []claim
	for _, item := range object.List(o, "metadata", "managedFields") {
		entry, _ := item.(object.Object)
		c := claim{content: entry["fieldsV1"], fieldSet: true, by: person}
		switch {
		case entry["subresource"] == "status":
			continue
		case slices.Contains(controlPlane, object.String(entry, "manager")):
			c.by = controller
		case entry["operation"] == "Apply":
			c.by = declarer
		}
		claims = append(claims, c)
	}
	return claims
}

func (n *node) claimedBy(least author) bool {
	return n != nil && slices.ContainsFunc(n.claims, func(c claim) bool { return c.by >= least })
}

func (n *node) declared() bool { return n.claimedBy(declarer) }

// owned reports whether any manager has the value on record.
func (n *node) owned() bool {
	return n != nil && slices.ContainsFunc(n.claims, func(c claim) bool { return c.fieldSet })
}

// fieldClaims narrows the claims on a map to one of its fields.
func fieldClaims(claims []claim, key string) (narrowed []claim, unowned bool) {
	tracked, owned := false, false
	for _, c := range claims {
		m, _ := c.content.(object.Object)
		if c.fieldSet {
			c.content = m["f:"+key]
			tracked = tracked || len(m) > 0
			owned = owned || c.content != nil
		} else {
			c.content = m[key]
		}
		if c.content != nil {
			narrowed = append(narrowed, c)
		}
	}
	return narrowed, tracked && !owned
}

// itemClaims narrows the claims on a list to each of its items.
func itemClaims(claims []claim, list []any) [][]claim {
	narrowed := make([][]claim, len(list))
	for _, c := range claims {
		var parts []any
		if c.fieldSet {
			set, _ := c.content.(object.Object)
			parts = members(list, set)
		} else {
			applied, _ := c.content.([]any)
			parts = counterparts(list, applied)
		}
		for i, part := range parts {
			if part != nil {
				narrowed[i] = append(narrowed[i], claim{part, c.fieldSet, c.by})
			}
		}
	}
	return narrowed
}

// members returns, for each item of list, its entry in a field set, or nil.
func members(list []any, set object.Object) []any {
	var keyNames []string
	entries := make(map[string]any, len(set))
	for _, element := range slices.Sorted(maps.Keys(set)) {
		kind, text, _ := strings.Cut(element, ":")
		var id any
		if kind != "k" && kind != "v" || json.Unmarshal([]byte(text), &id) != nil {
			continue
		}
		if keys, ok := id.(object.Object); ok && len(keys) > len(keyNames) {
			keyNames = slices.Collect(maps.Keys(keys))
		}
		entries[fmt.Sprint(id)] = set[element]
	}
	if len(entries) == 0 {
		return nil
	}
	found := make([]any, len(list))
	for i, item := range list {
		if m, ok := item.(object.Object); ok {
			keys := make(object.Object, len(keyNames))
			for _, name := range keyNames {
				if v, ok := m[name]; ok {
					keys[name] = v
				}
			}
			item = keys
		}
		found[i] = entries[fmt.Sprint(item)]
	}
	return found
}

// counterparts returns, for each item of list, the same item in another version
// of the list, or nil. Twins pair up in order, and so do maps that are left
// over, which were most likely renamed.
func counterparts(list, other []any) []any {
	waiting := make(map[string][]int, len(other))
	for i, item := range other {
		id := identity(item)
		waiting[id] = append(waiting[id], i)
	}
	found, taken := make([]any, len(list)), make([]bool, len(other))
	for i, item := range list {
		id := identity(item)
		if queue := waiting[id]; len(queue) > 0 {
			found[i], taken[queue[0]], waiting[id] = other[queue[0]], true, queue[1:]
		}
	}
	next := 0
	for i, item := range list {
		if _, ok := item.(object.Object); !ok || found[i] != nil {
			continue
		}
		for next < len(other) && taken[next] {
			next++
		}
		if next < len(other) {
			found[i], taken[next] = other[next], true
		}
	}
	return found
}

// identity tells list items apart without a schema, by the fields that serve
// as keys in Kubernetes' lists. It is the same with and without defaults.
func identity(item any) string {
	m, ok := item.(object.Object)
	if !ok {
		return fmt.Sprint(item)
	}
	for _, key := range []string{"mountPath", "containerPort", "port", "name", "key"} {
		if object.IsEmpty(m[key]) {
			continue
		}
		protocol := object.String(m, "protocol")
		if protocol == "TCP" {
			protocol = ""
		}
		return fmt.Sprintf("%s=%v %s %s", key, m[key], protocol, object.String(m, "effect"))
	}
	return object.String(m, "metadata", "name")
}
