package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kamend/kamend/kubeops/cluster"
	"github.com/kamend/kamend/kubeops/text"
)

// kubectlVerbs are kubectl's commands. Those that kamend has too are not here, and
// "events" is left out as a type.
var kubectlVerbs = strings.Fields(`annotate api-resources api-versions attach auth autoscale certificate cluster-info
	config cordon cp create debug describe drain exec explain expose kuberc kustomize label logs patch plugin
	port-forward proxy replace rollout run scale taint top uncordon wait`)

// kubectlSubcommands tell two verbs from well-known custom types of the same name.
var kubectlSubcommands = map[string][]string{
	"certificate": {"approve", "deny"},
	"rollout":     {"history", "pause", "restart", "resume", "status", "undo"},
}

// ownCommands do the work of some of kubectl's, with a review or a verdict.
var ownCommands = map[string]string{
	"rollout restart": "restart", "rollout undo": "rollback", "rollout status": "status", "rollout history": "history",
	"scale": "set", "label": "set", "annotate": "set", "patch": "set", "create": "apply", "replace": "apply --strategy replace",
}

// kubectlFlags say what to do in place of a flag that only kubectl has.
var kubectlFlags = map[string]string{
	"validate":             "every object is validated, so leave it out",
	"record":               "every push is in the history, so leave it out",
	"save-config":          "--strategy client-side writes last-applied",
	"windows-line-endings": "either line ending is read, so leave it out",
	"show-managed-fields":  "--view raw shows them",
	"prune":                "nothing is deleted for being absent from the files",
	"force":                "--force-conflicts takes fields from other managers, and --strategy recreate deletes and creates",
	"delete force":         "only kubectl deletes without a grace period",
	"delete grace-period":  "only kubectl sets a grace period",
	"delete now":           "only kubectl sets a grace period",
	"delete f":             "name the objects as TYPE/NAME, or select them with -l",
	"delete filename":      "name the objects as TYPE/NAME, or select them with -l",
	"delete k":             "name the objects as TYPE/NAME, or select them with -l",
	"delete kustomize":     "name the objects as TYPE/NAME, or select them with -l",
}

// explainFlag adds the way on to an error about a command's flags.
func explainFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if instead := cmp.Or(kubectlFlags[cmd.Name()+" "+name], kubectlFlags[name]); instead != "" {
			return fmt.Errorf("%w; %s", err, instead)
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

func isKubectlCommand(args []string) bool {
	if len(args) == 0 || !slices.Contains(kubectlVerbs, args[0]) {
		return false
	}
	subcommands, alsoType := kubectlSubcommands[args[0]]
	return !alsoType || len(args) > 1 && slices.Contains(subcommands, args[1])
}

// meantForKubectl reports whether args, which name none of kamend's commands,
// are one of kubectl's. A lone word may be a type of this cluster instead.
func (c *cli) meantForKubectl(ctx context.Context, args []string) bool {
	switch {
	case !isKubectlCommand(args):
		return false
	case len(args) > 1:
		return true
	}
	if _, err := c.connect(); err != nil {
		return true
	}
	_, err := c.client.Resolve(ctx, args[0])
	return errors.As(err, new(*cluster.UnknownTypeError))
}

// referToKubectl is the error that gives the command line back, for kubectl.
func (c *cli) referToKubectl(args []string) error {
	words := []string{"kubectl"}
	for i := 0; i < len(c.args); i++ {
		flag, _, hasValue := strings.Cut(c.args[i], "=")
		switch {
		case flag != "--token" && flag != "--password":
			words = append(words, text.Shell(cluster.WithoutLogin(c.args[i])))
		case !hasValue:
			i++
		}
	}
	message := fmt.Sprintf("kubectl does this; %s has no %s command. Run:\n  %s", text.Program, args[0], strings.Join(words, " "))
	if own := cmp.Or(ownCommands[strings.Join(args[:min(2, len(args))], " ")], ownCommands[args[0]]); own != "" {
		message += fmt.Sprintf("\nOr use: %s %s", text.Program, own)
	}
	return errors.New(message)
}
