package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/parallel"
	"github.com/kamend/kamend/kubeops/rules"
)

// isType reports whether args name whole types, and no object.
func isType(args []string) bool { return len(args) == 1 && !strings.Contains(args[0], "/") }

// targets resolves a command's arguments as kubectl does:
//
//	deploy/web svc/web    objects, each with its type
//	deploy,svc web db     each name in each type
//	deploy,svc            all that -l, -A and --field-selector pick; "all" and other categories too
//
// Only the last form reads the objects, and returns them as listed. If some of
// its types cannot be listed, it returns the others beside the error.
func (c *cli) targets(ctx context.Context, args []string) (targets []cluster.Target, listed []object.Object, err error) {
	if isType(args) {
		return c.selected(ctx, args[0])
	}
	targets, err = c.named(ctx, args)
	return targets, nil, err
}

// someTargets is targets for a command that needs at least one.
func (c *cli) someTargets(ctx context.Context, args []string) ([]cluster.Target, error) {
	targets, _, err := c.targets(ctx, args)
	switch {
	case err != nil || len(targets) > 0:
		return targets, err
	case c.selection.labels+c.selection.fields != "":
		return nil, fmt.Errorf("no %s match the selector", args[0])
	case c.selection.allNamespaces:
		return nil, fmt.Errorf("no objects of type %s were found", args[0])
	}
	return nil, fmt.Errorf("no objects of type %s were found in namespace %s", args[0], c.client.Info.Namespace)
}

// meantTargets is someTargets for a command with no editor, where a name that is
// left out, or a shell variable that is empty, must not come to mean all objects.
func (c *cli) meantTargets(ctx context.Context, args []string) ([]cluster.Target, error) {
	switch s := c.selection; {
	case s.all && !isType(args):
		return nil, errors.New("--all goes with a type alone, not with names")
	case !s.all && isType(args) && strings.TrimSpace(s.labels+s.fields) == "":
		return nil, fmt.Errorf("say which %s: name them, select them with -l, or pass --all for every one", args[0])
	}
	return c.someTargets(ctx, args)
}

// one is targets for a command that takes a single object, by name.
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

func (c *cli) optionalRef(ctx context.Context, args []string) (*object.Ref, error) {
	if len(args) == 0 {
		return nil, nil
	}
	target, err := c.one(ctx, args)
	ref := target.Ref()
	return &ref, err
}

// named resolves the forms with names, without reading the objects.
func (c *cli) named(ctx context.Context, args []string) ([]cluster.Target, error) {
	switch s := c.selection; {
	case len(args) == 0, isType(args):
		return nil, errors.New("name an object, as TYPE/NAME")
	case s.labels != "" || s.fields != "" || s.allNamespaces:
		return nil, errors.New("-l, -A and --field-selector go with a type alone, not with names")
	}
	names, err := parseNames(args)
	if err != nil {
		return nil, err
	}
	var targets []cluster.Target
	seen := map[typedName]bool{}
	for _, n := range names {
		t, err := c.client.Resolve(ctx, n.typeName)
		if err != nil {
			return nil, err
		}
		if err := c.checkSubresource(t); err != nil {
			return nil, err
		}
		id := typedName{t.String(), n.name}
		if !seen[id] {
			targets = append(targets, cluster.Target{Type: t, Namespace: c.client.Info.Namespace, Name: n.name, Subresource: c.selection.subresource})
		}
		seen[id] = true
	}
	return targets, nil
}

type typedName struct{ typeName, name string }

// parseNames reads TYPE/NAME... or TYPE[,TYPE] NAME...
func parseNames(args []string) (names []typedName, err error) {
	unreadable := func(arg string) error {
		return fmt.Errorf("cannot read %q: name objects as TYPE/NAME... or as TYPE[,TYPE] NAME", arg)
	}
	if strings.Contains(args[0], "/") {
		for _, arg := range args {
			typeName, name, _ := strings.Cut(arg, "/")
			if typeName == "" || name == "" || strings.Contains(typeName, ",") {
				return nil, unreadable(arg)
			}
			names = append(names, typedName{typeName, name})
		}
		return names, nil
	}
	for typeName := range strings.SplitSeq(args[0], ",") {
		if typeName == "" {
			return nil, unreadable(args[0])
		}
		for _, name := range args[1:] {
			if name == "" || strings.Contains(name, "/") {
				return nil, unreadable(name)
			}
			names = append(names, typedName{typeName, name})
		}
	}
	return names, nil
}

// selected lists the objects that the selection flags pick, type by type.
func (c *cli) selected(ctx context.Context, typeNames string) (targets []cluster.Target, objects []object.Object, err error) {
	types, err := c.client.ResolveAll(ctx, typeNames)
	if err != nil {
		return nil, nil, err
	}
	if err := c.checkSubresource(types...); err != nil {
		return nil, nil, err
	}
	lists, failures := make([][]object.Object, len(types)), make([]error, len(types))
	parallel.Each(len(types), func(i int) { lists[i], failures[i] = c.client.List(ctx, types[i], c.query()) })
	for i, t := range types {
		for _, o := range lists[i] {
			ref := object.RefOf(o)
			targets = append(targets, cluster.Target{Type: t, Namespace: ref.Namespace, Name: ref.Name, Subresource: c.selection.subresource})
		}
	}
	return targets, slices.Concat(lists...), errors.Join(failures...)
}

func (c *cli) checkSubresource(types ...cluster.Type) error {
	sub := c.selection.subresource
	if sub == "" {
		return nil
	}
	if sub != "status" && sub != "scale" && sub != rules.Resize {
		return fmt.Errorf("--subresource is status, scale or resize, not %q", sub)
	}
	for _, t := range types {
		if sub == rules.Resize && t.String() == "pods" && !t.Has(sub) {
			return fmt.Errorf("this server cannot resize a Pod in place; that needs Kubernetes 1.%d", rules.ResizeSince)
		}
		if !t.Has(sub) {
			return fmt.Errorf("%s have no %s subresource", t, sub)
		}
	}
	return nil
}
