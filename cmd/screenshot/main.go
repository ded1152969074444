// Command screenshot solves the demo's incident in a real terminal, and draws
// the screens on the way as an animated SVG. Run it in the sandbox, with --demo.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/cmd/internal/story"
	"github.com/kamend/kamend/kubeops/sandbox"
)

const title = "kamend fixes a crashing Deployment that Flux deploys"

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: sandbox --demo -- screenshot /PATH/TO/kamend /PATH/TO/OUTPUT.svg")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

func run(kamend, output string) error {
	kubeconfig := os.Getenv("KUBECONFIG")
	if config, err := clientcmd.LoadFromFile(kubeconfig); err != nil || config.CurrentContext != sandbox.Context {
		return errors.New("this runs only in the sandbox; use make screenshot")
	}
	dir, err := os.MkdirTemp("", "kamend-screenshot-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	editor := filepath.Join(dir, "editor")
	if err := os.WriteFile(editor, []byte("#!/bin/sh\n"+story.Editor(story.Fixed)), 0o700); err != nil {
		return err
	}
	cmd := exec.Command(kamend)
	// COLORFGBG is how a terminal says that its background is dark.
	cmd.Env = append(sandbox.Environ(kubeconfig, dir), "KUBE_EDITOR="+editor, "LC_ALL=C.UTF-8", "NO_COLOR=", "COLORFGBG=15;0")

	var frames []frame
	err = ptytest.Run(func(t ptytest.T) { frames = record(story.Player{Terminal: ptytest.Start(t, cmd, ptytest.Options{})}) })
	if err != nil {
		return err
	}
	return os.WriteFile(output, []byte(draw(title, frames)), 0o644)
}

func record(p story.Player) (frames []frame) {
	shoot := func(caption string) {
		// A screen may come in pieces, and later findings on their own.
		for written := 0; written != p.BytesWritten(); time.Sleep(300 * time.Millisecond) {
			written = p.BytesWritten()
		}
		frames = append(frames, frame{caption, p.Cells()})
	}
	p.Select()
	p.AskWhy()
	p.WaitFor("✗")
	shoot("d tells why payments is crashing")
	p.Edit(story.Fixed)
	shoot("e opens your editor, and then the review")
	p.Pause()
	shoot("P keeps Flux from reverting the fix")
	p.Push("healthy")
	shoot("p pushes, and follows the rollout")
	p.Backport()
	shoot("b writes the fix into its source")
	p.Write()
	p.Unpause()
	shoot("Z lists the pause, and u lifts it")
	p.Push("Pauses 0")
	return frames
}
