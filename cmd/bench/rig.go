package main

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

const (
	namespace  = "bench"
	cols, rows = 120, 40
	patience   = 90 * time.Second
)

// k9s would otherwise ask GitHub for its latest release.
const k9sConfig = "k9s:\n  skipLatestRevCheck: true\n"

// rig is the server, the slow link, and the programs that are compared.
type rig struct {
	settings
	t       ptytest.T
	ctx     context.Context
	cluster *sandbox.Cluster
	// client goes past the link, and speaks protobuf to spare the server.
	client       kubernetes.Interface
	proxy        *link.Proxy
	k9s, kubectl string
	// warm is the home whose caches are kept from run to run.
	warm       string
	pods       int
	namespaces int // how many the scaling runs have made
	hotfixes   int
	stocked    int // how many objects there are to search
	restarts   int // the last count given to a Pod
}

func newRig(t ptytest.T, s settings) *rig {
	r := &rig{settings: s, t: t, ctx: context.Background(), restarts: 100_000}
	var err error
	r.k9s, err = binaries.FromEnvironment().Tool(r.ctx, binaries.K9s)
	r.must(err)
	progress("starting a control plane")
	r.cluster, err = sandbox.Start(r.ctx, sandbox.Options{})
	r.must(err)
	t.Cleanup(func() { _ = r.cluster.Stop() })
	r.kubectl = r.cluster.Programs.Kubectl
	r.must(r.cluster.CreateNamespace(r.ctx, namespace))

	direct := rest.CopyConfig(r.cluster.Config)
	direct.ContentType = runtime.ContentTypeProtobuf
	r.client, err = kubernetes.NewForConfig(direct)
	r.must(err)
	r.proxy, err = link.Start(r.cluster.Config, filepath.Join(r.cluster.Dir, "slow.kubeconfig"))
	r.must(err)
	t.Cleanup(r.proxy.Close)
	r.proxy.Delay(s.delay)
	r.warm = r.newHome()
	return r
}

func (r *rig) must(err error) {
	if err != nil {
		r.t.Fatalf("%v", err)
	}
}

func (r *rig) newHome() string {
	home, err := os.MkdirTemp(r.cluster.Dir, "home")
	r.must(err)
	r.must(os.MkdirAll(filepath.Join(home, "config", "k9s"), 0o700))
	r.must(os.WriteFile(filepath.Join(home, "config", "k9s", "config.yaml"), []byte(k9sConfig), 0o600))
	return home
}

// command prepares a program that knows only the slow link and the given home.
func (r *rig) command(home, program string, args ...string) *exec.Cmd {
	// Discovery caches expire by their files' age, k9s's within a run's length.
	r.must(filepath.WalkDir(home, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now())
	}))
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(sandbox.Environ(r.proxy.Kubeconfig, home), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "K9S_") || slices.Contains([]string{"NO_COLOR", "COLORTERM", "GOGC", "GOMEMLIMIT"}, name)
	})
	cmd.Env = append(cmd.Env, "HOME="+home, "TMPDIR="+home, "LC_ALL=C.UTF-8", "TERM=xterm-256color")
	return cmd
}

// inTerminal runs cmd for as long as script does, which is told when it began.
func (r *rig) inTerminal(cmd *exec.Cmd, script func(term *ptytest.Terminal, began time.Time)) {
	r.must(ptytest.Run(func(t ptytest.T) {
		began := time.Now()
		script(ptytest.Start(t, cmd, ptytest.Options{Cols: cols, Rows: rows, AnswerQueries: true, Timeout: patience}), began)
	}))
}

// timed runs cmd to its end, and returns its output and the seconds it took.
func (r *rig) timed(cmd *exec.Cmd) (string, float64) {
	began := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out), since(began)
}

func since(t time.Time) float64 { return time.Since(t).Seconds() }
