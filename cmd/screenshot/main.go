// Command screenshot makes a hotfix to the demo shop in a real terminal, and
// draws the review screen as SVG. It pushes nothing. Run it in the sandbox.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/sandbox"
)

// editor changes the image, which Helm owns, and the replicas, which the
// autoscaler does.
const editor = `#!/bin/sh
sed -e 's/image: nginx:1.27.3/image: nginx:1.27.4/' -e 's/^  replicas: 3/  replicas: 5/' "$1" >"$1.new" && mv "$1.new" "$1"
`

const title = "kamend edit deploy/web"

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: sandbox -- screenshot KAMEND-BINARY OUTPUT.svg")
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
	script := filepath.Join(dir, "editor")
	if err := os.WriteFile(script, []byte(editor), 0o700); err != nil {
		return err
	}
	cmd := exec.Command(kamend, strings.Fields(title)[1:]...)
	// COLORFGBG is how a terminal says that its background is dark.
	cmd.Env = append(sandbox.Environ(kubeconfig, dir), "KUBE_EDITOR="+script, "LC_ALL=C.UTF-8", "NO_COLOR=", "COLORFGBG=15;0")

	var picture string
	err = ptytest.Run(func(t ptytest.T) {
		term := ptytest.Start(t, cmd, ptytest.Options{})
		term.WaitFor("nginx:1.27.4", "replicas: 5", "✓ ok", "helm")
		// A frame may come in pieces, and later findings in frames of their own.
		for written := 0; written != term.BytesWritten(); time.Sleep(time.Second) {
			written = term.BytesWritten()
		}
		picture = draw(title, term.Cells())
	})
	if err != nil {
		return err
	}
	return os.WriteFile(output, []byte(picture), 0o644)
}
