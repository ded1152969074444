package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/assign"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/text"
)

// setFlags state changes beside the PATH=VALUE arguments.
type setFlags struct{ unset, fromFile []string }

func (c *cli) setCommand() *cobra.Command {
	var flags setFlags
	cmd := &cobra.Command{
		Use:   "set (TYPE/NAME... | TYPE NAME... | TYPE -l LABELS) PATH=VALUE...",
		Short: "Change fields by their paths, with no editor",
		Long: `Change fields by their paths, through the review.

An item of a list is [name=web], [0], or [*] for all. A value is plain text where
the field is a string, and else YAML. A path that matches nothing is an error.`,
		Example: `  kamend set deploy/web spec.replicas=5
  kamend set deploy/web 'spec.template.spec.containers[name=web].image=web:1.5'
  kamend set deploy -l tier=front 'spec.template.spec.containers[*].env[name=LOG].value=debug'
  kamend set cm/nginx --from-file data.nginx.conf=./nginx.conf
  kamend set secret/db --from-file stringData.password=- --yes
  kamend set cronjob/report --unset spec.suspend`,
		ValidArgsFunction: c.completeSet,
		RunE:              func(cmd *cobra.Command, args []string) error { return c.set(cmd.Context(), args, flags) },
	}
	cmd.Flags().StringArrayVar(&flags.unset, "unset", nil, "remove the field or item at this `PATH`; may be repeated")
	cmd.Flags().StringArrayVar(&flags.fromFile, "from-file", nil, "`PATH=FILE` takes a value from a file, or with - from standard input; may be repeated")
	cmd.Flags().StringVar(&c.selection.subresource, "subresource", "", "the `NAME` of a subresource: status, scale or resize")
	c.addWriteFlags(cmd)
	c.addSelectionFlags(cmd)
	c.addAllFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("unset", c.completePath) // the flag is defined above
	return cmd
}

func (c *cli) set(ctx context.Context, args []string, flags setFlags) error {
	names, words := splitAtAssignments(args)
	if hint := kubectlSetHint(names); hint != "" {
		return errors.New(hint)
	}
	assignments, err := flags.assignments(words)
	if err != nil {
		return err
	}
	workspace, err := c.connectToWrite()
	if err != nil {
		return err
	}
	targets, err := c.meantTargets(ctx, names)
	if err != nil {
		return err
	}
	s, err := workspace.Set(ctx, edit.Set{Targets: targets, Assignments: assignments, WhereFound: isType(names)})
	if err != nil {
		return err
	}
	return c.carryOut(ctx, s, false)
}

// splitAtAssignments parts the objects' names from the words that follow them.
func splitAtAssignments(args []string) (names, words []string) {
	first := slices.IndexFunc(args, func(arg string) bool { return strings.ContainsAny(arg, "=[") })
	if first < 0 {
		return args, nil
	}
	return args[:first], args[first:]
}

func (f setFlags) assignments(words []string) (all []assign.Assignment, err error) {
	add := func(spelled string, a assign.Assignment) (err error) {
		a.Path, err = assign.ParsePath(spelled)
		all = append(all, a)
		return err
	}
	for i, word := range words {
		path, value, found := assign.Cut(word)
		if !found {
			// It is not quoted, as it may be the rest of a Secret's value.
			return nil, fmt.Errorf("change number %d is not PATH=VALUE; close each [, and quote a value that has spaces", i+1)
		}
		err = errors.Join(err, add(path, assign.Assignment{Text: value}))
	}
	fromStdin := 0
	for _, word := range f.fromFile {
		path, file, _ := assign.Cut(word)
		if file == "-" {
			fromStdin++
		}
		if file == "" || fromStdin > 1 {
			return nil, errors.New("--from-file takes PATH=FILE, as in data.app.ini=./app.ini, and only one FILE can be -")
		}
		content, readErr := readValue(file)
		err = errors.Join(err, readErr, add(path, assign.Assignment{Text: content, FromFile: true}))
	}
	for _, path := range f.unset {
		if before, _, found := assign.Cut(path); found {
			return nil, fmt.Errorf("--unset takes a path and no value, as in --unset %s", text.Shell(before))
		}
		err = errors.Join(err, add(path, assign.Assignment{Unset: true}))
	}
	if all == nil {
		return nil, errors.New("say what to change, as in: " + text.Program + " set deploy/web spec.replicas=3")
	}
	return all, err
}

func readValue(name string) (string, error) {
	const largest = 3 << 20 // what an API server takes in one request
	file := os.Stdin
	if name != "-" {
		var err error
		file, err = os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
	}
	content, err := io.ReadAll(io.LimitReader(file, largest+1))
	if len(content) > largest {
		return "", fmt.Errorf("%s is over 3 MiB, which is more than an API server takes", file.Name())
	}
	return string(content), err
}

// kubectlSetHint says how one of kubectl's set commands is spelled here. It is "" for any other.
func kubectlSetHint(names []string) string {
	const pod = "spec.template.spec."
	if len(names) < 2 {
		return ""
	}
	example, known := map[string]string{
		"image":     pod + "containers[name=CONTAINER].image=IMAGE",
		"env":       pod + "containers[*].env[name=NAME].value=VALUE",
		"resources": pod + "containers[name=CONTAINER].resources.limits.memory=512Mi",
		"selector":  "spec.selector.LABEL=VALUE",
		"subject":   "subjects[name=NAME]={kind: User}",
	}[names[0]]
	// These two are also a type, as in "set sa default".
	if (names[0] == "serviceaccount" || names[0] == "sa") && strings.Contains(names[1], "/") {
		example, known = pod+"serviceAccountName=NAME", true
	}
	if !known {
		return ""
	}
	target := "TYPE/NAME"
	if strings.Contains(names[1], "/") {
		target = text.Shell(names[1])
	}
	return fmt.Sprintf("set %s is kubectl's form. Here a change is PATH=VALUE:\n  %s set %s %s", names[0], text.Program, target, text.Shell(example))
}

// completeSet offers objects until one is named, and then paths into it.
func (c *cli) completeSet(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	selects := c.selection.labels+c.selection.fields != "" || c.selection.all
	startsName := strings.Contains(typed, "/") && !strings.ContainsAny(typed, ".[=")
	if len(args) == 0 || isType(args) && !selects || startsName {
		return c.completer(c.objects)(cmd, args, typed)
	}
	return c.completePath(cmd, args, typed)
}

// inertPath matches a path in which no shell finds anything to run.
var inertPath = regexp.MustCompile(`^[\w./=,*\[\]-]+$`)

func (c *cli) completePath(cmd *cobra.Command, args []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	// The words go round the completer, which lets no bracket through.
	c.completer(func(ctx context.Context, workspace edit.Workspace, _ []string, _ string) []string {
		names, _ := splitAtAssignments(args)
		targets, _, _ := c.targets(ctx, names)
		if objects, schemas, _ := workspace.Read(ctx, targets[:min(len(targets), 1)]); len(objects) > 0 {
			words = assign.Complete(objects[0], schemas[0], typed)
		}
		return nil
	})(cmd, args, typed)
	return slices.DeleteFunc(words, func(w string) bool { return !inertPath.MatchString(w) }), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
