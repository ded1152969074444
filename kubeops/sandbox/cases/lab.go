package cases

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// Lab holds a corpus's fixtures on a server. Its edits are to be dry runs, so
// each fixture is created once.
type Lab struct {
	Corpus
	env             *sandboxtest.Env
	name, namespace string
	created         map[string]object.Object
}

// NewLab returns an empty Lab. Its name starts those of its objects.
func NewLab(t testing.TB, env *sandboxtest.Env, name string, corpus Corpus) *Lab {
	return &Lab{corpus, env, name, env.Namespace(t), map[string]object.Object{}}
}

// Create returns a fixture, which it creates with all that it needs on first use.
func (l *Lab) Create(t testing.TB, name string) object.Object {
	t.Helper()
	if o, ok := l.created[name]; ok {
		return o
	}
	f := l.Fixtures[name]
	for _, need := range f.Needs {
		l.Create(t, need)
	}
	stored := func(u *unstructured.Unstructured, err error) object.Object {
		if err != nil {
			t.Fatalf("fixture %s: %v", name, err)
		}
		return u.Object
	}
	o, ns := f.Object, ""
	if !f.FixedName {
		o = object.With(o, l.name+"-"+name, "metadata", "name")
	}
	switch ref := object.RefOf(o); {
	case ref.Kind == "ResourceQuota" || ref.Kind == "LimitRange":
		ns = l.env.Namespace(t) // These govern their neighbours.
	case ref.Namespace == "":
		ns = l.namespace
	}
	if f.Unserved {
		o = stored(l.env.Resource(t, o).Create(t.Context(), &unstructured.Unstructured{Object: o}, metav1.CreateOptions{}))
	} else {
		o = l.env.CreateObject(t, ns, o)
	}
	if f.Status != nil {
		u := &unstructured.Unstructured{Object: object.With(o, f.Status, "status")}
		o = stored(l.env.Resource(t, o).UpdateStatus(t.Context(), u, metav1.UpdateOptions{}))
	}
	if f.Deleted {
		l.env.Delete(t, o)
	}
	l.created[name] = o
	return o
}
