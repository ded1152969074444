//go:build unix

package main

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// The test binary stands in for the command, which saves linking it.
func TestMain(m *testing.M) {
	if os.Getenv("SANDBOX_AS_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

// launch runs the command, and returns the folder that holds all of its files.
func launch(t *testing.T, args ...string) (term *ptytest.Terminal, tmp string) {
	tmp = t.TempDir()
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), "SANDBOX_AS_MAIN=1", "TMPDIR="+tmp, "KUBECONFIG="+filepath.Join(tmp, "the-users-own"))
	return ptytest.Start(t, cmd, ptytest.Options{Cols: 160, Rows: 60, Timeout: 10 * time.Minute}), tmp
}

func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return errors.New(entries[0].Name() + " is left")
	}
	return err
}

func TestShopIsAliveAndLeavesNothing(t *testing.T) {
	sandboxtest.NeedsServer(t)
	term, tmp := launch(t, "--delay", "2ms", "--", "sh", "-ec", `
		kubectl get deployments,queues
		kubectl get deploy/web deploy/checkout sts/postgres -o jsonpath='{range .items[*].metadata.managedFields[*]}{.manager}:{.operation} {end}{"\n"}'
		kubectl set image deploy/checkout checkout=checkout:2
		kubectl rollout status deploy/checkout >/dev/null
		kubectl wait --timeout=3m --for=condition=Complete job/migrate-schema
		kubectl wait --timeout=3m --for=jsonpath='{.status.phase}'=Bound pvc/data-postgres-0
		kubectl patch queue orders --type merge -p '{"spec":{"partitions":1}}' || true
		echo "state in $XDG_STATE_HOME"
		exit 7`)
	if status := term.Wait(); status != 7 {
		term.Fatalf("exit status %d, want the command's", status)
	}
	term.WaitFor("3/3", "PARTITIONS", "24h", "helm:Apply", "argocd-controller:Apply", "kubectl-client-side-apply:Update",
		"partitions can be added but not removed", "state in "+tmp)
	if err := empty(tmp); err != nil {
		t.Error(err)
	}
}

func TestSignalsLeaveNothing(t *testing.T) {
	sandboxtest.NeedsServer(t)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			term, tmp := launch(t, "--", "sh", "-c", `grep server: "$KUBECONFIG"; echo running; exec sleep 600`)
			term.WaitFor("running")
			server := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(term.Screen())
			listening := func() bool {
				conn, err := net.Dial("tcp", server)
				return err == nil && conn.Close() == nil
			}
			if !listening() {
				term.Fatalf("no server at %q", server)
			}
			term.Signal(signal)
			if status := term.Wait(); status != 128+int(signal) {
				term.Fatalf("exit status %d", status)
			}
			sandboxtest.Eventually(t, "the clean-up", func() error {
				if listening() {
					return errors.New("the server still listens")
				}
				return empty(tmp)
			})
		})
	}
}

func TestInterruptWhileStarting(t *testing.T) {
	sandboxtest.NeedsServer(t)
	term, tmp := launch(t, "--", "sleep", "600")
	term.WaitFor("starting")
	term.Send(ptytest.CtrlC)
	if status := term.Wait(); status != 130 {
		term.Fatalf("exit status %d", status)
	}
	if err := empty(tmp); err != nil {
		t.Error(err)
	}
}

func TestBadUsageStartsNothing(t *testing.T) {
	for args, want := range map[string]int{"--": exitUsage, "--delay soon -- true": exitUsage, "-- no-such-command": exitNotFound} {
		term, _ := launch(t, strings.Fields(args)...)
		if status := term.Wait(); status != want || strings.Contains(term.Output(), "starting") {
			term.Fatalf("sandbox %s: exit status %d, want %d", args, status, want)
		}
	}
}
