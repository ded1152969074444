// Package tidy tells what a person wrote in an object from what the cluster
// added to it.
//
// Rules for each kind mark values with their origin: a default, an allocation,
// server state. A view is then a choice of origins to leave out. The test of a
// rule is that creating an object from its clean view gives the same object
// again, allocated values aside.
//
// Every function is pure, takes content of any shape, and needs no schema for
// a built-in kind. Results may share parts with arguments.
package tidy

import (
	"fmt"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// View is how much of an object is shown.
type View string

const (
	// Clean is what a person would have written.
	Clean View = "clean"
	// Defaults is Clean plus every default, injected and allocated value.
	Defaults View = "defaults"
	// Raw is everything.
	Raw View = "raw"
)

// ParseView returns the view of that name.
func ParseView(name string) (View, error) {
	switch v := View(name); v {
	case Clean, Defaults, Raw:
		return v, nil
	}
	return "", fmt.Errorf("unknown view %q: use %s, %s or %s", name, Clean, Defaults, Raw)
}

// Next returns the view that shows more, and Clean after Raw.
func (v View) Next() View {
	switch v {
	case Defaults:
		return Raw
	case Raw:
		return Clean
	}
	return Defaults
}

// Show returns the part of o that v shows. It only ever leaves out map fields
// and whole list items. s may be nil, and matters only for a custom resource.
func Show(o object.Object, v View, s *schema.Schema) object.Object {
	switch v {
	case Raw:
		return o
	case Defaults:
		return survey(o, s, claimsOn(o)).without(hiddenInDefaults)
	}
	return survey(o, s, claimsOn(o)).without(hiddenInClean)
}

// Bare returns o without anything that the cluster could have filled in, even
// where it is declared or where Clean shows it for convenience.
func Bare(o object.Object, s *schema.Schema) object.Object {
	claims := managerClaims(o)
	for i := range claims {
		claims[i].by = min(claims[i].by, person)
	}
	return survey(o, s, claims).without(func(n *node, empty bool) bool {
		return n.origin != written || empty && n.shell != solid
	})
}

func hiddenInDefaults(n *node, empty bool) bool {
	return n.origin == state || n.origin == bookkeeping && !n.declared() || empty && n.shell == void
}

func hiddenInClean(n *node, empty bool) bool {
	switch {
	case hiddenInDefaults(n, empty):
		return true
	case n.declared() || n.urgent:
		return false
	case empty && n.shell != solid:
		return true
	case n.origin == allocated:
		return !n.claimedBy(person)
	}
	return n.origin != written && n.origin != handy && n.origin != nodePort
}

// survey marks each value of o with its origin.
func survey(o object.Object, s *schema.Schema, claims []claim) *node {
	root := &node{value: o, claims: claims}
	if s != nil && s.Custom {
		markCustom(root, s)
	} else if mark, ok := builtIn[object.RefOf(o).Type()]; ok {
		root.at("spec").markShell()
		markNulls(o, func() *node { return root })
		mark(root)
	}
	markMetadata(root.at("metadata"))
	root.at("status").mark(state)
	return root
}
