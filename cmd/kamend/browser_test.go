package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kamend/kamend/cmd/internal/ptytest"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/sandbox"
	"github.com/kamend/kamend/kubeops/sandbox/sandboxtest"
)

// browser is kamend in a terminal that answers no queries.
type browser struct{ *ptytest.Terminal }

func (u *user) browser(args ...string) browser {
	return browser{ptytest.Start(u.t, u.command(args...), ptytest.Options{})}
}

// matches waits until the screen fits a pattern, in which a dot crosses lines.
func (b browser) matches(pattern string) {
	b.WaitUntil(pattern, regexp.MustCompile("(?s)"+pattern).MatchString)
}

func (b browser) endsRestored(code int) {
	if got := b.Wait(); got != code || !b.Restored() {
		b.Fatalf("exit status %d, want %d; terminal restored: %v", got, code, b.Restored())
	}
}

func (u *user) configMaps(names ...string) (last object.Object) {
	for _, name := range names {
		last = u.Create(u.t, u.ns, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {is: %[1]s}}}", name))
	}
	return last
}

func TestBrowserShowsTheServersColumnsLive(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Create(t, u.ns, webDeployment)
	b := u.browser()
	b.WaitFor("ctx sandbox", "ns "+u.ns, "user admin", "Deployments 1", "UP-TO-DATE", "› web", "0/3", "e edit")
	age := regexp.MustCompile(`› web.*`)
	first := age.FindString(b.Screen())
	b.WaitUntil("the age to advance", func(screen string) bool { return age.FindString(screen) != first })

	u.Create(t, u.ns, strings.Replace(webDeployment, "name: web", "name: api", 1))
	u.Patch(t, web, "test", `{"spec":{"replicas":7}}`)
	b.matches(`  api .*› web +0/7`) // the cursor stays on its object
	b.Send("w")
	b.WaitFor("IMAGES", "shop/web:1.4")
	u.Delete(t, web)
	b.WaitFor("Deployments 1", "› api")
	b.Send("q")
	b.endsRestored(0)
	if query := regexp.MustCompile(`\x1b\]1[01];\?|\x1b\[6n`).FindString(b.Output()); query != "" {
		t.Errorf("the terminal was asked %q", query)
	}
}

func TestBrowserFiltersSelectsSortsAndMarks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.configMaps("web-10", "web-9", "db")
	b := u.browser("cm")
	b.WaitFor("ConfigMaps 3")
	b.Send("/WEB", ptytest.Enter)
	b.WaitFor("2 of 3", "/WEB")
	b.Send("sname", ptytest.Enter)
	b.matches(`NAME↑.*› web-9 .*web-10`)
	b.Send("s", ptytest.Enter, "  ")
	b.matches(`2 marked.*NAME↓.*● web-10.*›●web-9`)
	b.Send(ptytest.Esc)
	b.WaitFor("ConfigMaps 3 · 2 marked")
	b.Send(ptytest.Esc)
	b.WaitGone("marked")

	b.Send("Lis in (", ptytest.Enter)
	b.WaitFor("The selector is not like")
	b.Send("db)", ptytest.Enter)
	b.WaitFor("ConfigMaps 1", "labels is in (db)", "› db")
}

func TestBrowserKeepsKeysThatComeEarlyAndInOnePacket(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for i := range 110 { // more than the first page
		u.configMaps(fmt.Sprintf("c%03d", i))
	}
	b := u.browser()
	b.Send(":cfgmaps\r", "/zz\x1b", "Gkk\r", "\x1b", "\x1b[A\r\t")
	b.WaitFor("ConfigMap c106", "[defaults]")
	b.Send("\x1b[200~q\x1b[201~", "\t")
	b.WaitFor("[raw]") // the pasted q did not quit
}

func TestBrowserGoesToTypesAndNamespaces(t *testing.T) {
	t.Parallel()
	u, other := newUser(t), newUser(t)
	u.configMaps("mine")
	other.configMaps("theirs-" + other.ns)
	b := u.browser()
	b.WaitFor("No Deployments in " + u.ns)
	b.Send(":sa\r")
	b.WaitFor("ServiceAccounts 1")
	b.Send(":")
	b.matches(`Go to.*› deployments +deploy +apps/v1\n  serviceaccounts`)
	b.Send("nosuchthing\r")
	b.WaitFor(`no resource type "nosuchthing"`, "ServiceAccounts 1")

	b.Send(":cm\r", ":ns\r", other.ns, "\r")
	b.WaitFor("ns "+other.ns, "› theirs-")
	b.Send("0/theirs-", other.ns, "\r")
	b.matches(`ns \(all\).*NAMESPACE.*› ` + other.ns + ` +theirs-`)
	b.Send("\x1b", ":cm "+u.ns+"\r")
	b.WaitFor("ns "+u.ns, "› mine")
	b.Send(":q\r")
	b.endsRestored(0)
}

func TestBrowserListsCustomResourcesBesideABrokenGroup(t *testing.T) {
	u := newUserOf(t, sandboxtest.Start(t, sandbox.Options{}))
	u.Create(t, "", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.example.com},
  spec: {group: example.com, scope: Namespaced, names: {plural: disks, kind: Disk, shortNames: [dk]},
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}},
      additionalPrinterColumns: [{name: Size, type: string, jsonPath: .size}, {name: Note, type: string, jsonPath: .note}]}]}}`)
	for name, rest := range map[string]string{"a": `size: 1Gi, note: "\e]0;hi\a"`, "b": "size: 900Mi, note: 倉庫", "c": "size: 2Ti"} {
		u.Create(t, u.ns, "{apiVersion: example.com/v1, kind: Disk, metadata: {name: "+name+"}, "+rest+"}")
	}
	u.Create(t, "", `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.broken.example.com},
  spec: {group: broken.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: missing}}}`)
	b := u.browser()
	b.Send(":dk\r", "ssize\r")
	b.matches(`Disks 3.*› b +900Mi +倉庫.*a +1Gi +\\x1b\]0;hi.*c +2Ti +<none>`)
	if strings.Contains(b.Output(), "\x1b]0;") {
		t.Error("a cell reached the terminal as an escape sequence")
	}

	u.Restart(t)
	u.Create(t, u.ns, "{apiVersion: example.com/v1, kind: Disk, metadata: {name: after-restart}}")
	b.WaitFor("Disks 4", "after-restart")
}

func TestBrowserServesAUserWithFewRights(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.kubeconfig = u.User(t, u.ns, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}})
	u.configMaps("first")
	b := u.browser("-n", "default")
	b.WaitFor("forbidden")
	b.Send(":cm\r:ns\r")
	b.WaitFor("type a name")
	b.Send(u.ns, "\r")
	b.WaitFor("› first", "You cannot write ConfigMaps here", "polling every 5s")
	u.configMaps("second")
	b.WaitFor("second")
	b.Send("\r")
	b.WaitFor("ConfigMap first", "is: first") // a list holds whole objects
}

func TestBrowserViewsAnObject(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	web := u.Apply(t, u.ns, "helm", webDeployment)
	u.Patch(t, web, "autoscaler", `{"spec":{"replicas":5},"metadata":{"annotations":{"`+object.LastApplied+`":"{\"metadata\":{\"uid\":\"1\",\"resourceVersion\":\"1\"}}"}}}`)
	b := u.browser()
	b.Send("\r")
	b.WaitFor("[clean]", "selector:  # immutable", "Last-applied holds server state", "R repairs it")
	if strings.Contains(b.Screen(), "revisionHistoryLimit") {
		b.Fatalf("the clean view shows a default")
	}
	b.Send("\t/dnspol\r")
	b.WaitFor("[defaults]", "dnsPolicy: ClusterFirst", "1 of 1")
	b.Send("\t/managedF\r")
	b.WaitFor("[raw]", "managedFields:")
	b.Send("\x1b", "o")
	b.matches(`\[owners\].*helm +apply +\w+ ago.*autoscaler +update.*autoscaler +│   replicas: 5`)
	b.Send("\x1b\x1b", "?")
	b.WaitFor("Keys", "Mark the row")
}

func TestBrowserMasksASecretUntilAsked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if out, err := u.Kubectl(t, asYAML+"{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}", "apply", "-n", u.ns, "-f", "-"); err != nil {
		t.Fatal(out, err)
	}
	b := u.browser("secrets")
	for _, step := range [][2]string{{"\r", "[clean]"}, {"\t", "[defaults]"}, {"\t/password\r", "[raw]"}, {"\x1bo", "[owners]"}} {
		b.Send(step[0])
		b.WaitFor(step[1], "(hidden)")
	}
	if out := b.Output(); strings.Contains(out, "hunter2") || strings.Contains(out, "aHVudGVyMg") {
		t.Error("the value was shown unasked")
	}
	b.Send("o\tx")
	b.WaitFor("password: hunter2")
}

func TestBrowserFollowsTheConfig(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.file(".config/kamend/config.yaml", "keys: {quit: Q, open: i}\nprotectedContexts: ['sand*']\n")
	u.configMaps("a")
	b := u.browser("cm", "--read-only")
	b.WaitFor("read-only protected", "i view", "Q quit")
	b.Send("qi")
	b.WaitFor("ConfigMap a")
	b.Send("Q")
	b.endsRestored(0)

	u.file(".config/kamend/config.yaml", "keys:\n  edit: j\n  wide: j\n")
	u.run("cm").exits(2, `config.yaml:2: keys.edit: "j" is also the key of wide`)
}
