package main

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox/link"
)

const (
	iniConfig = `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, labels: {tier: back}}, data: {app.ini: "[db]\nhost = db.old\nport = 5432\n\nspare = db.old\n"}}`
	dbLogin   = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {url: "sam:hunter2@db.old"}}`
	modeValue = "spec.template.spec.containers[name=web].env[name=MODE].value"
)

var webOnOldDB = strings.Replace(webDeployment, "calm", `"postgres://db.old/shop?a=<b>"`, 1)

func listOf(resource string) link.Match {
	return func(r link.Request) bool { return strings.HasSuffix(r.URL.Path, "/"+resource) }
}

func TestFindSearchesWhatPeopleEdit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webOnOldDB)
	u.Patch(t, web, "controller", `{"status": {"conditions": [{"type": "Odd", "status": "True", "message": "db.old"}]}}`, "status")
	for _, document := range []string{
		iniConfig, dbLogin,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: long}, data: {a: "` + strings.Repeat("x", 57_000) + `db.old\e[2J` + strings.Repeat("y", 999) + `"}}`,
		`{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, metadata: {name: release, labels: {owner: helm}}, stringData: {release: db.old}}`,
		`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock}, spec: {holderIdentity: db.old}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: owned, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true, uid: ` +
			object.UID(web) + `}]}, spec: {containers: [{name: a, image: a, args: [db.old]}]}}`,
	} {
		u.Create(t, u.ns, document)
	}
	proxy := u.viaLink()
	out := u.run("find", "db.old").exits(0, "configmap/app in "+u.ns+"\n  data[\"app.ini\"]\n    2: host = db.old\n    5: spare = db.old\n",
		modeValue, `xxdb.old\x1b[2Jyy`).lacks("secret/", "lease/", "pod/", "status", "\x1b", "Not searched")
	for line := range strings.SplitSeq(out.stdout, "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
	schemas := proxy.Requests(func(r link.Request) bool { return strings.HasPrefix(r.URL.Path, "/openapi/v3/") })
	if len(schemas) != 1 || len(proxy.Requests(listOf("secrets"))) > 0 {
		t.Errorf("want no list of Secrets, and only the schema of apps; got %v", schemas)
	}

	place := `{"object":{"apiVersion":"apps/v1","kind":"Deployment","namespace":"` + u.ns + `","name":"web"},"path":`
	u.run("find", "a=<b>", "-o", "json").exits(0, place+`"`+modeValue+`","value":"postgres://db.old/shop?a=<b>"}`+"\n")
	u.run("find", "--regexp", "^3$", "deploy", "-o", "json").exits(0, place+`"spec.replicas","value":3}`)
	u.run("find", "db.old", "cm", "-A", "-l", "tier=back", "-o", "json").exits(0, `"lines":[2,5]`).lacks(`"long"`)
	u.run("find", "db.old", "pods,leases").exits(0, "pod/owned", "args[0]: db.old", "lease/lock").lacks("configmap")
	u.run("find", "db.old", "secrets").exits(0, "stringData.url: (hidden)", "1 record of Helm").lacks("hunter2", "secret/release")
	u.run("find", "db.old", "secrets", "-o", "json").exits(0, `"value":"(hidden)"`).lacks("hunter2")
	u.run("find", "db.old", "secrets", "--show-secrets").exits(0, "sam:hunter2@db.old")
	u.run("find", "hunter2").exits(1, "No match in namespace "+u.ns)
	u.run("find", u.ns).exits(0, "namespace/"+u.ns)

	u.run("find", "--regexp", "db(").exits(2, "missing closing )")
	u.run("find", "x", "").exits(2, "types is empty")
	u.run("find", "x", "nosuch").exits(2, `no resource type "nosuch"`)
	u.run("find", "x", "-l", "a=(").exits(2, "the selector is not like")
	u.run("find", "x", "--yes").exits(2, "go with --replace")
}

func TestFindAndReplaceInACustomType(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: straws.find.example.com},
		spec: {group: find.example.com, scope: Namespaced, names: {plural: straws, kind: Straw}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)
	straw := u.Create(t, u.ns, `{apiVersion: find.example.com/v1, kind: Straw, metadata: {name: a}, spec: {hosts: [hay, needle.old]}}`)
	u.run("find", "needle.old").exits(0, "straw/a", "spec.hosts[1]: needle.old")
	u.run("find", "needle.old", "--replace", "needle.new", "--yes").exits(0)
	u.has(straw, "spec.hosts", `["hay", "needle.new"]`)
}

func TestFindSaysWhatItCouldNotRead(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := u.Create(t, u.ns, iniConfig)
	proxy := u.viaLink()
	proxy.Fail(listOf("deployments"), 3, http.StatusInternalServerError)
	u.run("find", "db.old").exits(2, "configmap/app", "Not searched: deployments (")
	u.run("find", "db.none").exits(2, "No match in what could be read")
	u.run("find", "db.old", "--replace", "db.new", "--yes").exits(2, "nothing was replaced")
	if writes := proxy.Requests(link.Writes); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}

	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list"}})
	u.run("find", "db.none").exits(1, "they are cluster-wide, and you may not list them")
	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "list", "patch"}})
	u.run("find", "db.old").exits(0, "configmap/app", "deployments", "(you may not list them)")
	u.run("find", "db.none").exits(2, "No match in what could be read")
	u.run("find", "db.old", "cm,secrets").exits(2, "configmap/app", "Not searched: secrets (you may not list them)")
	u.run("find", "5432", "--replace", "6432", "--yes").exits(0, "Not searched")
	u.has(config, `data["app.ini"]`, `"[db]\nhost = db.old\nport = 6432\n\nspare = db.old\n"`)
}

func TestReplaceIsOneChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web, config, login := u.Create(t, u.ns, webOnOldDB), u.Create(t, u.ns, iniConfig), u.Create(t, u.ns, dbLogin)
	frozen := u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: db.old}, immutable: true, data: {db.old: db.old}}`)
	u.run("find", "db.old", "--replace", "x").exits(2, "no terminal")
	u.run("find", "db.none", "--replace", "x", "--yes").exits(1, "No match")
	u.run("find", "--regexp", "db.(old)", "--replace", "$2", "--yes").exits(2, "names no group")
	u.run("find", "db.old", "--replace", "db.dry", "--dry-run").exits(0, "host = db.dry")

	u.run("find", "db.old", "--replace", "db.$1", "--yes").exits(0, "metadata.name is not replaced", `data["db.old"] is not replaced: it is immutable`)
	u.has(web, modeValue, `"postgres://db.$1/shop?a=<b>"`)
	u.has(config, `data["app.ini"]`, `"[db]\nhost = db.$1\nport = 5432\n\nspare = db.$1\n"`)
	u.has(frozen, `data["db.old"]`, `"db.old"`)
	u.run("undo", "--batch", "cm/app", "--yes").exits(0)
	u.has(web, modeValue, `"postgres://db.old/shop?a=<b>"`)

	u.run("find", "--regexp", "^(3)$", "deploy", "--replace", "${1}0", "--yes").exits(0)
	u.has(web, "spec.replicas", "30")
	u.run("find", "ClusterFirst", "deploy", "--replace", "Default", "--yes").exits(0, "dnsPolicy: Default")
	u.run("find", "web", "deploy", "--replace", "api", "--yes").exits(0, "the selector needs this label")
	u.has(web, "spec.template.spec.containers[name=api].image", `"shop/api:1.4"`)

	u.run("find", "db.old", "cm", "--field-selector", "metadata.name!=app", "--replace", "db.new", "--strategy", "recreate", "--yes").exits(0).lacks("configmap/app")
	u.has(frozen, `data["db.old"]`, `"db.new"`)

	out := u.run("find", "hunter2", "secrets", "--replace", "swordfish", "--yes", "-o", "json").exits(0, "stringData.url").lacks("hunter2", "swordfish")
	out.report("pushed")
	const encoded = "c2FtOnN3b3JkZmlzaEBkYi5vbGQ="
	u.has(login, "data.url", `"`+encoded+`"`)
	_ = filepath.WalkDir(u.home, func(path string, _ fs.DirEntry, _ error) error {
		stored, _ := os.ReadFile(path)
		if slices.ContainsFunc([]string{"hunter2", "swordfish", encoded}, func(s string) bool { return strings.Contains(string(stored), s) }) {
			t.Errorf("%s holds a value of the Secret", path)
		}
		return nil
	})
}

func TestReplaceNeverOverwritesAColleague(t *testing.T) {
	for name, c := range map[string]struct {
		theirs, want string
		code         int
	}{
		"who adds a match":     {`a = db.old\nb\nc\nd = db.old\n`, `a = db.old\nb\nc\nd = db.old\n`, 1},
		"who changes the line": {`a = db.third\nb\nc\nd\n`, `a = db.third\nb\nc\nd\n`, 1},
		"who does the same":    {`a = db.new\nb\nc\nd\n`, `a = db.new\nb\nc\nd\n`, 0},
		"who changes another":  {`a = db.old\nb\nc\ne\n`, `a = db.new\nb\nc\ne\n`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			config := u.Create(t, u.ns, `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {file: "a = db.old\nb\nc\nd\n"}}`)
			u.viaLink().Before(link.Writes, func() { u.Patch(t, config, "colleague", `{"data": {"file": "`+c.theirs+`"}}`) })
			u.run("find", "db.old", "cm", "--replace", "db.new", "--yes").exits(c.code)
			u.has(config, "data.file", `"`+c.want+`"`)
		})
	}
}

func TestFindInANamespaceThatDoesNotExist(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("find", "db.old", "cm", "-n", "shpo").exits(2, "there is no namespace shpo").lacks("No match")
	u.run("find", "db.old", "cm").exits(1, "No match")
}
