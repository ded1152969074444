package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
func (c *cli) referToKubectl(verb string) error {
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
	return fmt.Errorf("kubectl does this; %s has no %s command. Run:\n  %s", text.Program, verb, strings.Join(words, " "))
}
