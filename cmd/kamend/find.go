package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/find"
	"github.com/kamend/kamend/kubeops/intent"
	"github.com/kamend/kamend/kubeops/match"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/views"
)

func (c *cli) findCommand() *cobra.Command {
	var (
		isRegexp bool
		with     string
	)
	cmd := &cobra.Command{
		Use:   "find TEXT [TYPE[,TYPE]]",
		Short: "Find the fields that hold a text, and replace it",
		Long: `Print each field whose value holds the text, with its line in a config file.

With no type, it searches what people edit: no Secrets, no Events, and nothing
that a controller owns. Of a type that you name, it searches every object.
With --replace, the matches become one change to review.

The exit status is 0 for a match, 1 for none, and 2 if the search fell short.`,
		Example: `  kamend find db.old -A
  kamend find db.old secrets,pods -o json
  kamend find db.old --replace db.new
  kamend find --regexp 'shop/(\w+):1\.4' deploy --replace 'shop/$1:1.5'`,
		ValidArgsFunction: c.completer(func(ctx context.Context, _ edit.Workspace, args []string, typed string) []string {
			if len(args) != 1 {
				return nil
			}
			return c.typeLists(ctx, typed)
		}),
		RunE: func(cmd *cobra.Command, args []string) error {
			search, err := c.readSearch(args, isRegexp)
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("replace"):
				return c.replace(cmd.Context(), search, with)
			}
			return c.find(cmd.Context(), search)
		},
	}
	c.addSelectionFlags(cmd)
	c.addWriteFlags(cmd)
	cmd.Flags().BoolVar(&isRegexp, "regexp", false, "the text is a regular expression; start it with (?i) to ignore case")
	cmd.Flags().StringVar(&with, "replace", "", "review putting `NEW` in the place of each match; with --regexp, $1 is a group")
	cmd.Flags().Lookup("output").Usage = "`json` prints one field a line, or with --replace one report a line"
	return cmd
}

func (c *cli) readSearch(args []string, isRegexp bool) (search find.Search, err error) {
	switch {
	case len(args) == 0:
		return search, errors.New("give the text to find")
	case len(args) > 2:
		return search, errors.New("give one text, in quotes if it has a space, and then any types as TYPE,TYPE")
	case len(args) == 2 && args[1] == "":
		return search, errors.New("the list of types is empty; leave it out to search what people edit")
	case len(args) == 2 && strings.Contains(args[1], "/"):
		return search, errors.New("find takes types, not names; for one object, add --field-selector metadata.name=NAME")
	case len(args) == 2:
		search.Types = args[1]
	}
	_, err = labels.Parse(c.selection.labels)
	if err != nil {
		return search, fmt.Errorf("the selector is not like app=web,tier!=db: %w", err)
	}
	search.Pattern, err = match.Compile(args[0], isRegexp)
	return search, err
}

func (c *cli) find(ctx context.Context, search find.Search) error {
	if c.write.headless() || c.waiting.waits() {
		return errors.New("--yes, --dry-run and --wait go with --replace")
	}
	asJSON := c.write.output == "json"
	if asJSON {
		c.write.output = "" // there is no report, which would need --yes
	}
	_, err := c.connect()
	if err != nil {
		return err
	}
	show := c.hitPrinter()
	if asJSON {
		show = c.printHitAsJSON
	}
	_, _, err = c.search(ctx, search, show)
	return err
}

// search passes each hit on as it comes, says what was not searched, and sets the exit status.
func (c *cli) search(ctx context.Context, search find.Search, found func(find.Hit)) (hasHits bool, gaps find.Gaps, err error) {
	search.Query = c.query()
	run := find.Start(ctx, c.client, search, func(work func()) { go work() })
	for more := true; more; {
		var hits []find.Hit
		hits, more = run.Next()
		for _, hit := range hits {
			hasHits = true
			found(hit)
		}
	}
	gaps, err = run.Wait()
	if err == nil && !hasHits && search.Query.Namespace != "" {
		err = c.client.CheckNamespace(ctx, search.Query.Namespace)
	}
	if err != nil {
		return hasHits, gaps, err
	}
	// On a terminal, many types would push the results out of sight.
	for _, sentence := range gaps.Sentences(!hasHits || !isTerminal(os.Stdout)) {
		c.tell(sentence)
	}
	if !hasHits {
		c.tell(search.Nothing(gaps))
		c.status = exitRefused
	}
	if gaps.Failed || gaps.InDoubt && !hasHits {
		c.status = exitTrouble
	}
	return hasHits, gaps, nil
}

func (c *cli) hitPrinter() func(find.Hit) {
	const least = 20
	width := outputWidth()
	if width < least {
		width = usualWidth
	}
	theme := c.printTheme()
	return func(hit find.Hit) {
		fmt.Println(theme.RenderAll(views.Matches(hit.Target.Ref(), hit.Fields, c.write.showSecrets, width)))
	}
}

func (c *cli) printHitAsJSON(hit find.Hit) {
	for _, f := range hit.Fields {
		line := struct {
			Object object.Ref  `json:"object"`
			Path   object.Path `json:"path"`
			Value  any         `json:"value"`
			Lines  []int       `json:"lines,omitempty"`
		}{Object: hit.Target.Ref(), Path: f.Path, Value: f.Value}
		if f.IsSecret && !c.write.showSecrets {
			line.Value = secret.Masked
		}
		for _, l := range f.Lines {
			if l.Number > 0 {
				line.Lines = append(line.Lines, l.Number)
			}
		}
		printJSON(line, "")
	}
}

func (c *cli) replace(ctx context.Context, search find.Search, with string) error {
	replacement, err := search.Pattern.With(with)
	if err != nil {
		return err
	}
	workspace, err := c.connectToWrite()
	if err != nil {
		return err
	}
	var hits []find.Hit
	hasHits, gaps, err := c.search(ctx, search, func(hit find.Hit) { hits = append(hits, hit) })
	switch {
	case err != nil || !hasHits:
		return err
	case gaps.Failed:
		return errors.New("nothing was replaced, as the search fell short; try again, or name the types that can be read")
	}
	var notes []string
	if !c.write.headless() {
		notes = gaps.Sentences(false) // the screen covers what was told
	}
	how := intent.Replace{Replacement: replacement, Recreates: c.options.Strategy == strategy.Recreate, Minor: c.client.Minor(ctx)}
	return c.carryOut(ctx, workspace.Run(find.Replacing(hits, how, notes...)...), false)
}
