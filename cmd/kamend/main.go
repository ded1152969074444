// Command kamend edits live Kubernetes objects from a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/kamend/kamend/kubeops/backport"
	"github.com/kamend/kamend/kubeops/edit"
	"github.com/kamend/kamend/kubeops/text"
	"github.com/kamend/kamend/tui/quiet"
)

// The exit statuses. Of several objects, the highest counts.
const (
	exitOK      = 0
	exitRefused = 1
	exitTrouble = 2
	exitPartial = 3
	// exitUnhealthy is only for --wait and status.
	exitUnhealthy = 4
)

func main() {
	quiet.Restore()
	klog.SetLogger(logr.Discard())
	os.Exit(run(os.Args))
}

func run(argv []string) int {
	c := newCLI()
	root, args := c.rootCommand(), argv[1:]
	switch strings.TrimSuffix(filepath.Base(argv[0]), ".exe") {
	case "kubectl_complete-amend":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	case "kubectl-amend":
		text.Program = "kubectl amend"
		for _, cmd := range append(root.Commands(), root) {
			cmd.Example = strings.ReplaceAll(cmd.Example, "  kamend", "  "+text.Program)
		}
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: text.Program}
	}
	c.args = args
	root.SetArgs(args)
	err := root.ExecuteContext(context.Background())
	if err == nil {
		return c.status
	}
	message := err.Error()
	if c.client != nil {
		message = c.client.Explain(err)
	}
	c.tell("kamend: " + message)
	if errors.As(err, new(edit.Refusal)) || errors.As(err, new(backport.Refusal)) || errors.Is(err, context.Canceled) {
		return max(c.status, exitRefused)
	}
	return max(c.status, exitTrouble)
}

// tell writes a line for the user, who is not a script, to standard error.
func (c *cli) tell(line string) { _, _ = fmt.Fprintln(os.Stderr, text.SafeLines(line)) }

// untilSignal returns a context that ends at ctrl+c, a hang-up or a request to terminate.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
