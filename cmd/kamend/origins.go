package main

import (
	"context"
	"fmt"

	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/views"
)

// printOrigins says where the objects of the pushes come from, or with no push the one that args name.
func (c *cli) printOrigins(ctx context.Context, args []string, f backportFlags) error {
	switch _, err := c.connect(); {
	case err != nil && c.files.given():
		return fmt.Errorf("name the folder with the source, with --to DIR; to say where that is, backport needs the cluster: %w", err)
	case err != nil:
		return err
	}
	refs := f.Objects()
	if f.Changes == nil {
		ref, err := c.optionalRef(ctx, args)
		if err != nil {
			return err
		}
		refs = []object.Ref{*ref}
	}
	if refs == nil {
		refs = []object.Ref{f.Changes[0].Object}
	}
	origins, err := backport.Origins(ctx, c.client, refs)
	switch {
	case err != nil:
		return err
	case len(origins) == 0:
		return edit.Refusal(fmt.Sprintf("the cluster does not say where %s comes from; name the folder with its source, with --to DIR", text.ListOf(refs)))
	case f.output == "":
		c.printLines(views.Origins(origins))
		c.tell("To write a pushed change there, add --to DIR, with your checkout as DIR.")
		return nil
	}
	for _, o := range origins {
		printJSON(o, "")
	}
	return nil
}
