package main

import (
	"fmt"
	"net/http"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

const heldConfig = "{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}"

func (u *user) exists(o object.Object) bool {
	u.t.Helper()
	_, err := u.Resource(u.t, o).Get(u.t.Context(), object.RefOf(o).Name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		u.t.Fatal(err)
	}
	return err == nil
}

func TestDeleteSaysWhatGoesAndIsUndone(t *testing.T) {
	u := newOnCallUser(t)
	web := u.running("Deployment", "web", "replicas: 2,")
	u.run("delete", "deploy", "--yes").exits(2, "--all")
	u.run("delete", "deploy", "-l", " ", "-A", "--yes").exits(2, "--all")
	u.run("delete", "deploy", "web", "wbe", "--yes").exits(2, "wbe")
	u.run("delete", "deploy/web", "--dry-run", "--cascade", "orphan").exits(0, "stays", "1 ReplicaSet, 2 Pods").lacks("server-side")
	u.run("delete", "pods", "-l", "app=web", "--dry-run").exits(0, "Deployment web makes a new Pod", "Undo cannot")
	u.run("delete", "ns", u.ns, "--yes").exits(1, "2 Pods", "1 Deployment", "only the empty namespace", "--allow-data-loss")
	u.has(web, "metadata.uid", fmt.Sprintf("%q", uidOf(web)))

	u.run("delete", "deploy/web", "--yes").exits(0, "deleted too: 1 ReplicaSet, 2 Pods", "deployment/web: deleted")
	if u.exists(web) {
		t.Fatal("web is still there")
	}
	u.run("undo", "deploy/web", "--yes", "--wait").exits(0, "deployment/web: restored", "healthy")
	u.has(web, "spec.replicas", "2")
	u.ownedBy(web, "spec.replicas", "fixture")

	u.Create(t, u.ns, modeSecret)
	u.run("delete", "secret/login", "--yes").exits(0, "Undo cannot make it again once kamend has exited").lacks("calm", "Y2FsbQ")
	u.run("undo", "secret/login", "--yes").exits(1, "cannot be restored")
}

func TestDeletingAnOwnerOfDataNeedsTheFlag(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	owner := u.Create(t, u.ns, modeConfig)
	u.Create(t, u.ns, fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: mode, uid: %s}]},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, uidOf(owner)))
	u.run("delete", "cm/mode", "--yes").exits(1, "1 PersistentVolumeClaim", "--allow-data-loss")
	u.untouched(owner)
	u.run("delete", "cm/mode", "--yes", "--allow-data-loss").exits(0)

	crd := u.Create(t, "", definition("kegs", "Keg", "a: {type: string}"))
	u.Create(t, u.ns, "{apiVersion: test.example.com/v1, kind: Keg, metadata: {name: a}}")
	u.run("delete", "crd", object.RefOf(crd).Name, "--yes").exits(1, "1 Keg", "none of its resources", "--allow-data-loss")
}

func TestDeleteIsGuarded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, modeConfig)
	proxy := u.viaLink()
	deletes := func(r link.Request) bool { return r.Method == http.MethodDelete }
	for name, meanwhile := range map[string]func(){
		"changed":    func() { u.Patch(t, config, "them", `{"data": {"NEW": "a\nb\n"}}`) },
		"made again": func() { u.Delete(t, config); u.Create(t, u.ns, modeConfig) },
	} {
		proxy.Meanwhile(deletes, meanwhile)
		u.run("delete", "cm/mode", "--yes", "-o", "json").exits(1).finding("concurrent-change")
		if !u.exists(config) {
			t.Fatalf("it was %s, and deleted all the same", name)
		}
	}
	web := u.Create(t, u.ns, webDeployment)
	proxy.Before(deletes, func() { u.Patch(t, web, "them", `{"status": {"collisionCount": 7}}`, "status") })
	u.run("delete", "deploy/web", "--yes").exits(0, "deployment/web: deleted")

	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get"}})
	u.run("delete", "cm/mode", "--yes", "-o", "json").exits(1).finding("forbidden")
	u.run("new", "cm", "other", "--yes").exits(1, "may not create")
}

func TestAnObjectThatAFinalizerHoldsIsNotReportedAsGone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	held := u.Create(t, u.ns, heldConfig)
	u.run("delete", "cm/held", "--yes").exits(0, "not gone yet, held by example.com/hold", "configmap/held: being deleted")
	u.run("undo", "cm/held", "--yes").exits(1, "still being deleted")
	u.run("delete", "cm/held", "--yes", "--timeout", "2s", "--wait", "-o", "json").exits(4, `"terminating":true`, "Not gone after").rollout("held", "progressing", "Terminating", false)

	u.viaLink().After(func(r link.Request) bool { return r.URL.Query().Has("watch") || r.URL.Query().Has("fieldSelector") },
		func() { u.Patch(t, held, "them", `{"metadata": {"finalizers": null}}`) })
	u.run("delete", "cm/held", "--yes", "--wait").exits(0, "It is gone")
}
