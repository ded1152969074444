package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/owners"
	"github.com/kamend/kamend/kubeops/strategy"
	"github.com/kamend/kamend/kubeops/text"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes types, names and managers in a shell",
		Example: `  source <(kamend completion bash)
  kamend completion zsh > "${fpath[1]}/_kamend"`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(os.Stdout)
			}
			return fmt.Errorf("the shell is bash, zsh, fish or powershell, not %q", args[0])
		},
	}
}

// source lists candidates. Errors are dropped: a shell has no place for them.
type source func(ctx context.Context, workspace edit.Workspace, args []string, typed string) []string

func (c *cli) completer(from source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		// A key press should not hang on a dead link.
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
		defer cancel()
		c.write = writeFlags{} // a command line that is half typed need not be valid
		workspace, err := c.connect()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		words := slices.DeleteFunc(from(ctx, workspace, args, typed), func(w string) bool {
			// Some shells expand what they are offered.
			return !strings.HasPrefix(w, typed) || text.Shell(w) != w
		})
		slices.Sort(words)
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
	}
}

func (c *cli) types(ctx context.Context, _ edit.Workspace, args []string, typed string) []string {
	if len(args) > 0 && !strings.Contains(args[0], "/") {
		return nil
	}
	types, _ := c.client.Types(ctx)
	return typeWords(types, typed)
}

// typeWords names types by their plural, with the group where that is needed or being typed.
func typeWords(types []cluster.Type, typed string) (words []string) {
	for _, t := range types {
		if slices.Contains(words, t.Resource) || strings.Contains(typed, ".") {
			words = append(words, t.String())
		} else {
			words = append(words, t.Resource)
		}
	}
	return words
}

func (c *cli) names(ctx context.Context, typeName, prefix string) (words []string) {
	if t, err := c.client.Resolve(ctx, typeName); err == nil {
		names, _ := c.client.Names(ctx, t, cluster.Query{Namespace: c.client.Info.Namespace})
		for _, name := range names {
			words = append(words, prefix+name)
		}
	}
	return words
}

// objects completes the arguments that targets takes.
func (c *cli) objects(ctx context.Context, workspace edit.Workspace, args []string, typed string) (words []string) {
	if typeName, _, ok := strings.Cut(typed, "/"); ok {
		return c.names(ctx, typeName, typeName+"/")
	}
	if len(args) == 0 {
		return c.typeLists(ctx, typed)
	}
	if strings.Contains(args[0], "/") {
		return c.types(ctx, workspace, args, typed)
	}
	for typeName := range strings.SplitSeq(args[0], ",") {
		words = append(words, c.names(ctx, typeName, "")...)
	}
	return words
}

// typeLists completes the last type or category of a list such as "deploy,se".
func (c *cli) typeLists(ctx context.Context, typed string) []string {
	start := strings.LastIndex(typed, ",") + 1
	types, _ := c.client.Types(ctx)
	words := typeWords(types, typed[start:])
	for _, t := range types {
		words = append(words, t.Categories...)
	}
	for i := range words {
		words[i] = typed[:start] + words[i]
	}
	return words
}

func (c *cli) managers(ctx context.Context, _ edit.Workspace, args []string, _ string) []string {
	words := []string{strategy.DefaultManager}
	targets, _ := c.named(ctx, args) // a whole type would take too long to read
	for _, t := range targets {
		live, _ := c.client.Get(ctx, t)
		for _, m := range owners.Of(live) {
			words = append(words, m.Name)
		}
	}
	return words
}

func records(_ context.Context, workspace edit.Workspace, _ []string, _ string) (words []string) {
	history, _ := workspace.History().Records(nil)
	for _, r := range history {
		words = append(words, r.ID, r.Object.String())
	}
	return words
}

func drafts(_ context.Context, workspace edit.Workspace, _ []string, _ string) (words []string) {
	for _, d := range workspace.Waiting() {
		words = append(words, d.ID)
	}
	return words
}

// completeFlags offers values for the flags of cmd and its subcommands.
func (c *cli) completeFlags(cmd *cobra.Command) {
	fixed := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	contexts := c.completer(func(context.Context, edit.Workspace, []string, string) []string {
		return slices.Clone(c.client.Contexts())
	})
	namespaces := c.completer(func(ctx context.Context, _ edit.Workspace, _ []string, _ string) []string {
		return c.names(ctx, "namespaces", "")
	})
	for name, complete := range map[string]cobra.CompletionFunc{
		"context": contexts, "with-context": contexts, "namespace": namespaces, "with-namespace": namespaces,

		"field-manager": c.completer(c.managers),
		"to":            c.completer(c.managers),
		"discard":       c.completer(drafts),
		"strategy":      fixed(strategy.Names()...),
		"cascade":       fixed(string(strategy.Background), string(strategy.Foreground), string(strategy.Orphan)),
		"dry-run":       fixed(dryServer, dryClient),
		"output":        fixed("json"),
		"view":          fixed("clean", "defaults", "raw"),
		"subresource":   fixed("status", "scale", "resize"),
	} {
		_ = cmd.RegisterFlagCompletionFunc(name, complete) // it fails for a flag that cmd lacks or inherits
	}
	for _, sub := range cmd.Commands() {
		c.completeFlags(sub)
	}
}
