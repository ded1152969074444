package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/recorded"
)

type fileFlags struct {
	paths     []string
	recursive bool
	kustomize string
}

func (c *cli) addFileFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVarP(&c.files.paths, "filename", "f", nil, "a `FILE`, a folder, or - for standard input; repeats")
	f.BoolVarP(&c.files.recursive, "recursive", "R", false, "read folders inside folders too")
	f.StringVarP(&c.files.kustomize, "kustomize", "k", "", "a `DIR` to render with your kustomize or kubectl")
	_ = cmd.MarkFlagDirname("kustomize") // it fails only for a flag that cmd lacks
}

// given reports whether the command is about manifests, not live objects.
func (f fileFlags) given() bool { return len(f.paths) > 0 || f.kustomize != "" }

// loadFiles reads the manifests, which are given by -f or -k and never as arguments.
func (c *cli) loadFiles(ctx context.Context, args []string) ([]manifest.Source, error) {
	f := c.files
	switch {
	case len(args) > 0 && f.kustomize != "":
		return nil, fmt.Errorf("unexpected argument %q; -k takes one folder", args[0])
	case len(args) > 0:
		return nil, fmt.Errorf("unexpected argument %q; each file needs its own -f", args[0])
	case !f.given():
		return nil, errors.New("name the manifests with -f FILE, -f DIR, -f - or -k DIR")
	case f.kustomize == "":
		return manifest.Load(f.paths, f.recursive, os.Stdin)
	case len(f.paths) > 0 || f.recursive:
		return nil, errors.New("-k does not go with -f or -R")
	}
	source, warnings, err := manifest.Kustomize(ctx, f.kustomize)
	if warnings != "" {
		c.tell(warnings)
	}
	return []manifest.Source{source}, err
}

func (c *cli) addRecordedFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&c.files.paths, "filename", "f", nil, "a `FILE` of recorded changes, or - for standard input; repeats")
}

func readRecorded(paths []string) (all []recorded.Change, err error) {
	sources, err := manifest.Load(paths, false, os.Stdin)
	for _, source := range sources {
		changes, err := recorded.Read(source)
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, err
}
