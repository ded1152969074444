package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kamend/kamend/kubeops/text"
)

// UnknownTypeError says that the server has no such type.
type UnknownTypeError struct {
	Name string
	// hint says what the server has instead, or is "".
	hint string
}

func (e *UnknownTypeError) Error() string {
	said := fmt.Sprintf("the server has no resource type %q", e.Name)
	if e.hint != "" {
		said += "; " + e.hint
	}
	return said
}

// Resolve finds a type by any name that kubectl takes: deploy, Deployment,
// deployments.apps or deployments.v1.apps.
func (c *Client) Resolve(ctx context.Context, name string) (Type, error) {
	word, scope, scoped := strings.Cut(strings.ToLower(name), ".")
	full := func(t Type) bool { return word == t.Resource || word == t.Singular || strings.EqualFold(word, t.Kind) }
	short := func(t Type) bool { return slices.Contains(t.ShortNames, word) }
	inScope := func(t Type) bool {
		return !scoped || scope == t.Group || scope == t.Version+"."+t.Group || t.Group == "" && scope == t.Version
	}
	t, err := c.findType(ctx, name,
		func(t Type) bool { return full(t) && inScope(t) },
		func(t Type) bool { return short(t) && inScope(t) },
		func(t Type) bool { return (full(t) || short(t)) && strings.HasPrefix(t.Group, scope) })
	if unknown, ok := errors.AsType[*UnknownTypeError](err); ok {
		if members := inCategory(c.knownTypes(), name); len(members) > 0 {
			unknown.hint = "it is a category, and one type is needed here: " + text.ListOf(members)
		}
	}
	return t, err
}

// ResolveAll finds the types in a list such as "deploy,cm", each once. A
// category such as "all" stands for its types and, as in kubectl, wins over a
// type of the same name.
func (c *Client) ResolveAll(ctx context.Context, list string) ([]Type, error) {
	asked := time.Now()
	var types []Type
	for name := range strings.SplitSeq(list, ",") {
		if name == "" {
			return nil, fmt.Errorf("cannot read %q: name types as TYPE or TYPE,TYPE, with no space", list)
		}
		// Whether it is a type or not, the types are known after this.
		t, err := c.Resolve(ctx, name)
		switch {
		case len(inCategory(c.knownTypes(), name)) > 0:
			// A cached list would lack the types that have joined the category.
			all, err := c.fetchTypes(ctx, asked)
			if err != nil {
				return nil, err
			}
			types = append(types, inCategory(all, name)...)
		case err != nil:
			return nil, err
		default:
			types = append(types, t)
		}
	}
	return firstVersions(types), nil
}

func inCategory(types []Type, category string) []Type {
	return slices.DeleteFunc(listable(types), func(t Type) bool { return !slices.Contains(t.Categories, category) })
}

// TypeOf finds the type that serves a kind.
func (c *Client) TypeOf(ctx context.Context, gvk schema.GroupVersionKind) (Type, error) {
	t, err := c.findType(ctx, gvk.Kind+" in "+gvk.GroupVersion().String(), func(t Type) bool { return t.GVK() == gvk })
	if unknown, ok := errors.AsType[*UnknownTypeError](err); ok {
		alike := func(t Type) bool {
			return strings.EqualFold(t.Kind, gvk.Kind) || strings.EqualFold(t.Resource, gvk.Kind)
		}
		// Kinds of the same name in two custom groups have nothing to do with each other.
		other, served := firstMatch(c.knownTypes(),
			func(t Type) bool { return alike(t) && t.Group == gvk.Group },
			func(t Type) bool { return alike(t) && BuiltIn(t.Group) && BuiltIn(gvk.Group) })
		if served {
			unknown.hint = fmt.Sprintf("it serves %s as %s", other.Kind, other.GVK().GroupVersion())
		}
	}
	return t, err
}

// preferredType returns the best version of a kind among the known types.
func (c *Client) preferredType(kind schema.GroupKind) (Type, bool) {
	return firstMatch(c.knownTypes(), func(t Type) bool { return t.GVK().GroupKind() == kind })
}

// findType tries each test in turn on the types it knows, then on fresh ones.
func (c *Client) findType(ctx context.Context, name string, tests ...func(Type) bool) (Type, error) {
	asked := time.Now()
	if t, ok := firstMatch(c.knownTypes(), tests...); ok && !c.outdated(ctx, t) {
		return t, nil
	}
	types, err := c.fetchTypes(ctx, asked)
	if t, ok := firstMatch(types, tests...); ok {
		return t, nil
	}
	if err != nil {
		return Type{}, err
	}
	return Type{}, &UnknownTypeError{Name: name}
}

func firstMatch(types []Type, tests ...func(Type) bool) (Type, bool) {
	for _, test := range tests {
		if i := slices.IndexFunc(types, test); i >= 0 {
			return types[i], true
		}
	}
	return Type{}, false
}
