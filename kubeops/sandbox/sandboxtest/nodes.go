package sandboxtest

import (
	"sync"
	"testing"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kamend/kamend/kubeops/sandbox/nodes"
)

var withNodes struct {
	once sync.Once
	env  *Env
	err  error
}

// WithNodes returns the server of WithControllers, with two Nodes and the
// storage class "standard". In a namespace that this Env makes, Pods run or fail
// as package nodes has it until the test ends, and claims bind.
func WithNodes(t testing.TB) *Env {
	t.Helper()
	env := WithControllers(t)
	withNodes.once.Do(func() { withNodes.env, withNodes.err = addNodes(*env) })
	must(t, withNodes.err)
	return withNodes.env
}

func addNodes(env Env) (_ *Env, err error) {
	if env.nodes, err = nodes.Start(background, env.Cluster); err != nil {
		return nil, err
	}
	class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "standard"}, Provisioner: "disks.example.com"}
	_, err = env.Client.StorageV1().StorageClasses().Create(background, class, metav1.CreateOptions{})
	return &env, err
}

// NamespaceRunning is Namespace for an Env from WithNodes, where only the Pods
// that match a label selector run. The others stay as they were written.
func (e *Env) NamespaceRunning(t testing.TB, podSelector string) string {
	t.Helper()
	if e.nodes == nil {
		t.Fatal("no Pod runs on this server; use WithNodes")
	}
	_, err := labels.Parse(podSelector)
	must(t, err)
	name := e.newNamespace(t)
	e.nodes.Serve(t.Context(), name, podSelector)
	return name
}
