package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/change"
	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/compare"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/views"
)

type compareFlags struct{ context, namespace, output string }

func (c *cli) compareCommand() *cobra.Command {
	var flags compareFlags
	cmd := &cobra.Command{
		Use:   "compare TYPE[/NAME] (--with-context NAME | --with-namespace NAME)",
		Short: "Show how objects differ from those in another namespace or context",
		Long: `Show how an object, or all of a type, differs from the same in another namespace,
another context, or both. Defaults, and what each cluster chose for itself, are
left out. Lines with - are here, and lines with + are there.

The exit status is 0 if they are the same, 1 if not, and 2 for trouble.`,
		Example: `  kamend compare deploy/web --with-context prod
  kamend compare deploy,cm -n staging --with-namespace shop
  kamend compare cm -A -l app=web --with-context prod -o json`,
		ValidArgsFunction: c.completer(c.objects),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := c.compareRequest(cmd.Context(), args, flags)
			if err != nil {
				return err
			}
			found, err := request.Read(cmd.Context())
			if err != nil {
				return err
			}
			if found.Count(compare.Same) < len(found.Pairs) {
				c.status = exitRefused
			}
			if flags.output == "json" {
				c.printComparison(request, found)
				return nil
			}
			sides := views.Sides{Here: request.Here.String(), There: request.There.String()}
			fmt.Print(views.ComparisonText(found, sides, c.selection.allNamespaces, c.write.showSecrets, c.printTheme()))
			return nil
		},
	}
	f := cmd.Flags()
	f.StringVar(&flags.context, "with-context", "", "the context `NAME` of the other side (default this one)")
	f.StringVar(&flags.namespace, "with-namespace", "", "the namespace `NAME` of the other side (default the same as here)")
	f.StringVarP(&flags.output, "output", "o", "", "`json` prints one object a line")
	f.BoolVar(&c.write.showSecrets, "show-secrets", false, "print Secret values, which are otherwise masked")
	c.addSelectionFlags(cmd)
	return cmd
}

func (c *cli) compareRequest(ctx context.Context, args []string, with compareFlags) (r compare.Request, err error) {
	switch {
	case len(args) == 0:
		return r, errors.New("name a type or an object, as in deploy or deploy/web")
	case with.context == "" && with.namespace == "":
		return r, errors.New("name the other side with --with-context, --with-namespace or both")
	case with.namespace != "" && c.selection.allNamespaces:
		return r, errors.New("-A compares each namespace with its namesake in another context, and does not go with --with-namespace")
	case with.output != "" && with.output != "json":
		return r, fmt.Errorf("-o is json, not %q", with.output)
	}
	if _, err := c.connect(); err != nil {
		return r, err
	}
	q := c.query()
	r = compare.Request{Labels: q.Labels, Fields: q.Fields}
	r.Here = compare.Place{Client: c.client, Namespace: q.Namespace}
	r.There = compare.Place{Client: c.client, Namespace: cmp.Or(with.namespace, q.Namespace)}
	if with.context != "" {
		if r.There.Client, err = c.client.WithContext(with.context); err != nil {
			return r, err
		}
	}
	if !isType(args) {
		r.Targets, err = c.named(ctx, args)
		return r.WithoutIdleNamespaces(), err
	}
	types, err := c.client.ResolveAll(ctx, args[0])
	for _, t := range types {
		r.Targets = append(r.Targets, cluster.Target{Type: t})
	}
	return r.WithoutIdleNamespaces(), err
}

// comparedLine is the JSON for one object. It is also a recorded change, which makes this side like the other.
type comparedLine struct {
	Object  object.Ref `json:"object"`
	Context string     `json:"context"`
	With    struct {
		Context   string `json:"context"`
		Namespace string `json:"namespace,omitempty"`
	} `json:"with"`
	Result  compare.Result `json:"result"`
	Changes []change.Op    `json:"changes"`
}

func (c *cli) printComparison(r compare.Request, found compare.Comparison) {
	for _, p := range found.Pairs {
		line := comparedLine{Object: p.Ref, Context: r.Here.Context(), Result: p.Result, Changes: []change.Op{}}
		line.With.Context = r.There.Context()
		if p.Ref.Namespace != "" {
			line.With.Namespace = cmp.Or(r.There.Namespace, p.Ref.Namespace)
		}
		if p.Result != compare.OnlyHere { // a replay of the line must not delete it
			line.Changes = append(line.Changes, p.Diff(c.write.showSecrets).Changes...)
		}
		printJSON(line, "")
	}
}
