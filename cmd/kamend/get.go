package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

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
		Use:   "get (TYPE[,TYPE] [NAME...] | TYPE/NAME... | -f FILE|- | -k DIR)",
		Short: "Print objects as a person would have written them",
		Long: `Print objects as a person would have written them. With -f or -k it tidies
manifests, and needs no cluster.

A Secret that you name is printed decoded. When a whole type is listed, values
stay in base64 unless you pass --show-secrets.`,
		Example: `  kamend get deploy/web
  kamend get all,cm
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
			read := c.tidyLive
			if c.files.given() {
				read = c.tidyFiles
			}
			// As kubectl does, print what could be read before saying what could not.
			objects, err := read(cmd.Context(), args, view)
			if err != nil && len(objects) == 0 {
				return err
			}
			for i, o := range objects {
				if view != tidy.Raw && (!isType(args) || c.write.showSecrets) {
					objects[i] = secret.Decode(o)
				}
			}
			return errors.Join(err, c.printObjects(objects, format, isType(args) || err != nil))
		},
	}
	cmd.Flags().StringVarP(&format, "output", "o", "yaml", "the `FORMAT`: yaml or json")
	cmd.Flags().BoolVar(&c.write.showSecrets, "show-secrets", false, "decode Secret values in a list too")
	c.addSelectionFlags(cmd)
	c.addViewFlags(cmd)
	c.addFileFlags(cmd)
	return cmd
}

func (c *cli) tidyFiles(ctx context.Context, args []string, view tidy.View) ([]object.Object, error) {
	sources, err := c.loadFiles(ctx, args)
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
		for _, guess := range doc.Guesses() {
			c.tell("kamend: " + guess.Error())
		}
		objects[i] = tidy.Show(o, view, nil)
	}
	return objects, err
}

// tidyLive returns the objects that it could read, also beside an error.
func (c *cli) tidyLive(ctx context.Context, args []string, view tidy.View) (objects []object.Object, err error) {
	if _, err := c.connect(); err != nil {
		return nil, err
	}
	targets, listed, failures := c.targets(ctx, args)
	for i, t := range targets {
		var live object.Object
		var err error
		if listed != nil && t.Subresource != "scale" {
			live = listed[i]
		} else {
			live, err = c.client.Get(ctx, t)
		}
		switch {
		case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
			failures = errors.Join(failures, err)
		case err != nil:
			return nil, err
		default:
			objects = append(objects, intent.Show(live, view, t.Subresource, c.client.ViewSchema(ctx, t.Type.GVK())))
		}
	}
	return objects, failures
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
