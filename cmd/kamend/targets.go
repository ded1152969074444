package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
)

// isType reports whether args name a whole type, and no object.
func isType(args []string) bool { return len(args) == 1 && !strings.Contains(args[0], "/") }

// named resolves TYPE/NAME... or TYPE NAME..., without reading the objects.
func (c *cli) named(ctx context.Context, args []string) ([]cluster.Target, error) {
	switch s := c.selection; {
	case len(args) == 0, isType(args):
		return nil, errors.New("name an object, as TYPE/NAME")
	case s.labels != "" || s.fields != "" || s.allNamespaces:
		return nil, errors.New("-l, -A and --field-selector go with a type alone, not with names")
	}
	common := ""
	if !strings.Contains(args[0], "/") {
		common, args = args[0], args[1:]
	}
	var targets []cluster.Target
	for _, arg := range args {
		typeName, name, slash := strings.Cut(arg, "/")
		if !slash {
			typeName, name = common, arg
		}
		if typeName == "" || name == "" || slash && common != "" {
			return nil, fmt.Errorf("cannot read %q: name objects as TYPE/NAME... or as TYPE NAME", arg)
		}
		t, err := c.resolve(ctx, typeName)
		if err != nil {
			return nil, err
		}
		target := cluster.Target{Type: t, Namespace: c.client.Info.Namespace, Name: name, Subresource: c.selection.subresource}
		if !slices.ContainsFunc(targets, func(other cluster.Target) bool { return other.Ref().Same(target.Ref()) }) {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// one is named for a command that takes a single object.
func (c *cli) one(ctx context.Context, args []string) (cluster.Target, error) {
	targets, err := c.named(ctx, args)
	if err != nil {
		return cluster.Target{}, err
	}
	if len(targets) > 1 {
		return cluster.Target{}, errors.New("name one object, as TYPE/NAME")
	}
	return targets[0], nil
}

// selected lists the objects of a type that the selection flags pick.
func (c *cli) selected(ctx context.Context, typeName string) ([]cluster.Target, []object.Object, error) {
	t, err := c.resolve(ctx, typeName)
	if err != nil {
		return nil, nil, err
	}
	objects, err := c.client.List(ctx, t, c.query())
	targets := make([]cluster.Target, len(objects))
	for i, o := range objects {
		ref := object.RefOf(o)
		targets[i] = cluster.Target{Type: t, Namespace: ref.Namespace, Name: ref.Name, Subresource: c.selection.subresource}
	}
	return targets, objects, err
}

func (c *cli) resolve(ctx context.Context, typeName string) (cluster.Type, error) {
	sub := c.selection.subresource
	if sub != "" && sub != "status" && sub != "scale" {
		return cluster.Type{}, fmt.Errorf("--subresource is status or scale, not %q", sub)
	}
	t, err := c.client.Resolve(ctx, typeName)
	if err == nil && sub != "" && !t.Has(sub) {
		err = fmt.Errorf("%s have no %s subresource", t, sub)
	}
	return t, err
}
