// Package sandboxtest gives tests a real API server and the means to put
// objects on it. Objects are plain maps, with integers as int64. Every helper
// fails the test on an error, and a missing server is such an error. With -short,
// a test that asks for a server or a tool is skipped.
package sandboxtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
	"github.com/kamend/kamend/kubeops/sandbox/nodes"
)

// An Env is a cluster under test. Config, Kubeconfig, Minor and Client come
// from the embedded Cluster.
type Env struct {
	*sandbox.Cluster

	shared bool
	serial *atomic.Int64 // one for all the Envs of a cluster
	nodes  *nodes.Nodes  // set by WithNodes
}

// finder is made before any test can change HOME or PATH.
var finder = binaries.FromEnvironment()

type lazyEnv struct {
	options sandbox.Options
	once    sync.Once
	env     *Env
	err     error
}

var (
	plain      lazyEnv
	tooled     lazyEnv
	controlled = lazyEnv{options: sandbox.Options{Controllers: true}}
)

// Main is a package's TestMain: it runs the tests, stops whichever shared
// servers they started, and exits.
func Main(m *testing.M) {
	code := m.Run()
	for _, lazy := range []*lazyEnv{&plain, &tooled, &controlled} {
		if lazy.env == nil {
			continue
		}
		if err := lazy.env.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping the sandbox:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// Shared returns the package's server, which has no controllers: objects stay
// as they were written. Tests keep apart by using Namespace.
func Shared(t testing.TB) *Env {
	t.Helper()
	return plain.get(t)
}

// WithControllers returns a second shared server, with kube-controller-manager.
func WithControllers(t testing.TB) *Env {
	t.Helper()
	return controlled.get(t)
}

func (l *lazyEnv) get(t testing.TB) *Env {
	t.Helper()
	NeedsServer(t)
	l.once.Do(func() {
		if l.env, l.err = start(l.options); l.err == nil {
			l.env.shared = true
		}
	})
	must(t, l.err)
	return l.env
}

// Start returns a server for this test alone.
func Start(t testing.TB, o sandbox.Options) *Env {
	t.Helper()
	NeedsServer(t)
	env, err := start(o)
	must(t, err)
	t.Cleanup(func() { must(t, env.Stop()) })
	return env
}

// NeedsServer skips the test under -short. The functions that return a server
// or a tool call it.
func NeedsServer(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a server")
	}
}

func start(o sandbox.Options) (*Env, error) {
	if o.Finder == nil {
		o.Finder = finder
	}
	cluster, err := sandbox.Start(background, o)
	if err != nil {
		return nil, err
	}
	return &Env{Cluster: cluster, serial: new(atomic.Int64)}, nil
}

// Restart kills the API server and waits until it is back on the same port.
func (e *Env) Restart(t testing.TB) {
	t.Helper()
	if e.shared {
		t.Fatal("restarting a shared server would break other tests; use Start")
	}
	must(t, e.Cluster.Restart(background))
}

// Eventually waits until check returns nil, and fails with its last error if
// that takes minutes.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	must(t, sandbox.Await(background, what, func(context.Context) error { return check() }))
}

// background serves in place of t.Context, which has ended by the time a
// cleanup calls a helper.
var background = context.Background()

func (e *Env) uniqueName(prefix string) string {
	return fmt.Sprintf("%s-%d", prefix, e.serial.Add(1))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
