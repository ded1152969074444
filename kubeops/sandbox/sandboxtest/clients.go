package sandboxtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/binaries"
)

// Kubectl runs the real kubectl as the administrator, and returns its standard
// output and error together.
func (e *Env) Kubectl(t testing.TB, stdin string, args ...string) (output string, err error) {
	t.Helper()
	return e.run(t, e.Programs.Kubectl, stdin, args)
}

// Helm runs the real Helm 4 in the same way.
func (e *Env) Helm(t testing.TB, args ...string) (output string, err error) {
	t.Helper()
	return e.run(t, Tool(t, binaries.Helm), "", args)
}

// Tool returns the path of a tool, which it installs if need be.
func Tool(t testing.TB, tool binaries.Tool) string {
	t.Helper()
	NeedsServer(t)
	path, err := finder.Tool(background, tool)
	must(t, err)
	return path
}

// KubectlOnPath makes kubectl the only program on PATH, for a test that is not parallel. It starts no server.
func KubectlOnPath(t testing.TB) {
	t.Helper()
	NeedsServer(t)
	programs, err := finder.ControlPlane(background)
	must(t, err)
	dir := t.TempDir()
	must(t, os.Symlink(programs.Kubectl, filepath.Join(dir, "kubectl")))
	t.Setenv("PATH", dir)
}

// run gives each call its own home, so no cached discovery hides a new kind.
func (e *Env) run(t testing.TB, program, stdin string, args []string) (string, error) {
	home := t.TempDir()
	cmd := exec.Command(program, args...)
	cmd.Env = append(sandbox.Environ(e.Kubeconfig, home), "HOME="+home)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// User returns the kubeconfig of a new user who may do what rules say in ns,
// which is also their default namespace, or everywhere if ns is empty. The
// grant is in force on return.
func (e *Env) User(t testing.TB, ns string, rules ...rbacv1.PolicyRule) (kubeconfigPath string) {
	t.Helper()
	name := e.uniqueName("user")
	e.grant(t, name, ns, rules)
	config, err := e.AddUser(name)
	must(t, err)
	path := filepath.Join(e.Dir, name+".kubeconfig")
	must(t, sandbox.WriteKubeconfig(path, config, name, ns))
	return path
}

func (e *Env) grant(t testing.TB, user, ns string, rules []rbacv1.PolicyRule) {
	t.Helper()
	// A role takes effect whole, so one rule on a made-up resource shows when.
	probe := rbacv1.PolicyRule{APIGroups: []string{"sandbox.invalid"}, Resources: []string{"probes"}, Verbs: []string{"get"}}
	meta, create, rbac := metav1.ObjectMeta{Name: user}, metav1.CreateOptions{}, e.Client.RbacV1()
	_, err := rbac.ClusterRoles().Create(background, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: append([]rbacv1.PolicyRule{probe}, rules...)}, create)
	must(t, err)
	role := rbacv1.RoleRef{Kind: "ClusterRole", Name: user}
	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}}
	if ns == "" {
		_, err = rbac.ClusterRoleBindings().Create(background, &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, create)
	} else {
		_, err = rbac.RoleBindings(ns).Create(background, &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: role, Subjects: subjects}, create)
	}
	must(t, err)
	question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: ns, Group: probe.APIGroups[0], Resource: probe.Resources[0], Verb: probe.Verbs[0],
		},
	}}
	Eventually(t, "the grant to "+user, func() error {
		answer, err := e.Client.AuthorizationV1().SubjectAccessReviews().Create(background, question, create)
		if err == nil && !answer.Status.Allowed {
			return errors.New("not allowed yet")
		}
		return err
	})
}

// CacheDir returns an empty folder for a client's caches. A schema that nobody
// waited for may be saved as the test ends, which would fail a t.TempDir's removal.
func CacheDir(t testing.TB) *string {
	t.Helper()
	dir, err := os.MkdirTemp("", "kamend-cache-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return &dir
}
