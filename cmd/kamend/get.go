package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/tidy"
)

func (c *cli) getCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "get (TYPE | TYPE/NAME... | -f FILE|-)",
		Short: "Print objects as a person would have written them",
		Long: `Print objects as a person would have written them. With -f it tidies manifests,
and needs no cluster.

A Secret that you name is printed decoded. When a whole type is listed, values
stay in base64 unless you pass --show-secrets.`,
		Example: `  kamend get deploy/web
  kamend get pods -l app=web --view defaults
  kubectl get all -o yaml | kamend get -f -`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			view, err := tidy.ParseView(c.selection.view)
			if err != nil {
				return err
			}
			if format != "yaml" && format != "json" {
				return fmt.Errorf("-o is yaml or json, not %q", format)
			}
			var objects []object.Object
			if len(c.files.paths) > 0 {
				objects, err = c.tidyFiles(args, view)
			} else {
				objects, err = c.tidyLive(cmd.Context(), args, view)
			}
			if err != nil {
				return err
			}
			for i, o := range objects {
				if view != tidy.Raw && (!isType(args) || c.write.showSecrets) {
					objects[i] = secret.Decode(o)
				}
			}
			return c.printObjects(objects, format, isType(args))
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "yaml", "the `FORMAT`: yaml or json")
	cmd.Flags().BoolVar(&c.write.showSecrets, "show-secrets", false, "decode Secret values in a list too")
	c.addSelectionFlags(cmd)
	c.addViewFlags(cmd)
	c.addFileFlags(cmd)
	return cmd
}

func (c *cli) tidyFiles(args []string, view tidy.View) ([]object.Object, error) {
	sources, err := c.files.load(args)
	if err != nil {
		return nil, err
	}
	docs, err := edit.Documents(sources)
	objects := make([]object.Object, len(docs))
	for i, doc := range docs {
		o, err := doc.Decode(nil)
		if err != nil {
			return nil, err
		}
		objects[i] = tidy.Show(o, view, nil)
	}
	return objects, err
}

func (c *cli) tidyLive(ctx context.Context, args []string, view tidy.View) (objects []object.Object, err error) {
	if _, err := c.connect(); err != nil {
		return nil, err
	}
	var targets []cluster.Target
	if isType(args) {
		targets, objects, err = c.selected(ctx, args[0])
	} else {
		targets, err = c.named(ctx, args)
		objects = make([]object.Object, len(targets))
	}
	if err != nil {
		return nil, err
	}
	for i, t := range targets {
		if objects[i] == nil || t.Subresource == "scale" {
			if objects[i], err = c.client.Get(ctx, t); err != nil {
				return nil, err
			}
		}
		objects[i] = intent.Show(objects[i], view, t.Subresource, c.client.ViewSchema(ctx, t.Type.GVK()))
	}
	return objects, nil
}

func (c *cli) printObjects(objects []object.Object, format string, asList bool) error {
	switch {
	case format == "json" && len(objects) == 1 && !asList:
		printJSON(objects[0], "  ")
	case format == "json":
		printJSON(object.Object{"apiVersion": "v1", "kind": "List", "items": append([]object.Object{}, objects...)}, "  ")
	case len(objects) == 0:
		c.tell("No objects found.")
	default:
		_, err := os.Stdout.Write(manifest.PrintAll(objects))
		return err
	}
	return nil
}
