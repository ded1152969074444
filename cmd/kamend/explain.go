package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/explain"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

func (c *cli) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain TYPE[.PATH]",
		Short: "Say what a field means, what it may hold and whether it can change",
		Long: `Say what a field means, what it may hold and whether it can change.

It is the cluster's own schema, custom resources included. In the editor, save
"field: ?" or a lone "?" for the same help in place.`,
		Example: `  kamend explain deploy.spec.strategy
  kamend explain deployments.apps.spec.template.spec.containers.livenessProbe
  kamend explain 'pod.spec.containers[name=web].image'`,
		ValidArgsFunction: c.completer(c.typesAndFields),
		RunE:              func(cmd *cobra.Command, args []string) error { return c.explain(cmd.Context(), args) },
	}
}

func (c *cli) explain(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("name one type or field, as in deploy.spec.replicas")
	}
	if _, err := c.connect(); err != nil {
		return err
	}
	t, spelled, err := c.cutType(ctx, strings.TrimSuffix(args[0], "."))
	if err != nil {
		return err
	}
	path, err := object.ParsePath(spelled)
	if err != nil {
		return err
	}
	field, err := c.rootField(ctx, t)
	if err != nil {
		return err
	}
	if field, err = field.Find(path); err != nil {
		return err
	}
	width := min(outputWidth(), 100)
	fmt.Println(strings.Join(field.Page(c.client.Minor(ctx), width), "\n"))
	return nil
}

// cutType splits "deployments.apps.spec.replicas" after the type. What follows the
// first word is part of the type only if it spells a group or a version in full.
func (c *cli) cutType(ctx context.Context, typed string) (t cluster.Type, path string, err error) {
	first := typed[:strings.IndexAny(typed+".", ".[")]
	if strings.Contains(first, "/") {
		return t, "", fmt.Errorf("explain takes a type and no name, as in %s.spec", first[:strings.Index(first, "/")])
	}
	_, err = c.client.Resolve(ctx, first)
	if _, unknown := errors.AsType[*cluster.UnknownTypeError](err); err != nil && !unknown {
		return t, "", err
	}
	types, _ := c.client.Types(ctx) // Resolve has just fetched them
	if err != nil {
		return t, "", withNearType(err, first, types)
	}
	name := first
	for _, listed := range types {
		for _, other := range c.client.Versions(listed) {
			for _, scope := range []string{other.Group, strings.TrimSuffix(other.Version+"."+other.Group, ".")} {
				full := first + "." + scope
				if scope != "" && len(full) > len(name) && other.IsCalled(first) && strings.HasPrefix(typed+".", full+".") {
					name = full
				}
			}
		}
	}
	t, err = c.client.Resolve(ctx, name)
	return t, strings.TrimPrefix(typed[len(name):], "."), err
}

func withNearType(err error, typed string, types []cluster.Type) error {
	var names []string
	for _, t := range types {
		names = append(append(names, t.Resource, strings.ToLower(t.Kind)), t.ShortNames...)
	}
	near, _ := text.Closest(typed, names)
	if near != "" {
		return fmt.Errorf("%w; did you mean %q?", err, near)
	}
	return err
}

func (c *cli) rootField(ctx context.Context, t cluster.Type) (explain.Field, error) {
	manual, err := c.client.Manual(ctx, t.GVK())
	return explain.Root(manual, object.Ref{APIVersion: t.GVK().GroupVersion().String(), Kind: t.Kind}), err
}

// fieldPaths completes a path into a type, one field at a time.
func (c *cli) fieldPaths(ctx context.Context, t cluster.Type, typed string) []string {
	root, err := c.rootField(ctx, t)
	if err != nil {
		return nil
	}
	return root.Complete(typed)
}

// typesAndFields completes TYPE[.PATH].
func (c *cli) typesAndFields(ctx context.Context, workspace edit.Workspace, args []string, typed string) []string {
	if len(args) > 0 {
		return nil
	}
	words := c.types(ctx, workspace, nil, typed)
	words = slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, typed) })
	if len(words) == 1 {
		words = append(words, words[0]+".") // so that the shell does not end the word
	}
	dot := strings.LastIndex(typed, ".")
	if dot < 0 {
		return words
	}
	t, parent, err := c.cutType(ctx, typed[:dot])
	if err != nil {
		return words
	}
	path := strings.TrimPrefix(parent+typed[dot:], ".")
	for _, completed := range c.fieldPaths(ctx, t, path) {
		words = append(words, strings.TrimSuffix(typed, path)+completed)
	}
	return words
}
