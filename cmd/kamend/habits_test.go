package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/text"
)

const (
	webService   = "{apiVersion: v1, kind: Service, metadata: {name: web, labels: {app: web}}, spec: {ports: [{port: 80}]}}"
	calmSettings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: calm\n"
)

// listedIn names the items of a List, in its order.
func listedIn(t *testing.T, list string) (names []string) {
	t.Helper()
	var parsed struct{ Items []object.Object }
	if err := json.Unmarshal([]byte(list), &parsed); err != nil {
		t.Fatalf("%v in %s", err, list)
	}
	for _, o := range parsed.Items {
		names = append(names, object.RefOf(o).String())
	}
	return names
}

func TestTypeListsAndCategoriesMeanWhatTheyDoToKubectl(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	deployment, service, settings := u.Create(t, u.ns, webDeployment), u.Create(t, u.ns, webService), u.Create(t, u.ns, calmSettings)
	for _, line := range []string{"deploy,cm", "all", "cm,all,svc", "deploy,deployments.apps", "svc,deploy web", "all,cm -l app=web"} {
		args := append([]string{"get", "-o", "json", "-n", u.ns}, strings.Fields(line)...)
		want := listedIn(t, must(u.Kubectl(t, "", args...)))
		if got := listedIn(t, u.run(args...).exits(0).stdout); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("get %s: got %v, and kubectl %v", line, got, want)
		}
	}
	u.run("get", "deploy,cm", "web").exits(2, "kind: Deployment", `configmaps "web" not found`)
	u.run("get", "deploy,wombats").exits(2, `no resource type "wombats"`)
	u.run("get", "deploy,").exits(2, "TYPE,TYPE")
	u.run("get", "deploy,svc/web").exits(2, "cannot read")
	u.run("get", "all", "web").exits(2, "it is a category")
	u.run("deploy,svc").exits(2, "one type at a time")
	u.run("repair", "all,cm", "--yes").exits(0, "Nothing needs repair")
	u.run("edit", "ingress", "--yes").exits(2, "no objects of type ingress", u.ns)

	u.sed("s/mode: calm/mode: loud/")
	u.run("edit", "configmap", "--yes").exits(0)
	u.has(settings, "data.mode", `"loud"`)
	for i, targets := range [][]string{{"deploy,svc", "web"}, {"deploy,svc"}, {"all"}} {
		u.sed(fmt.Sprintf("s/^    app: .*/    app: web%d/", i))
		u.run(append([]string{"edit", "--yes"}, targets...)...).exits(0)
		u.has(deployment, "metadata.labels.app", fmt.Sprintf(`"web%d"`, i))
		u.has(service, "metadata.labels.app", fmt.Sprintf(`"web%d"`, i))
	}

	u.run("__complete", "get", "-n", u.ns, "deploy,configm").exits(0, "deploy,configmaps\n")
	u.run("__complete", "get", "-n", u.ns, "al").exits(0, "all\n")
	u.run("__complete", "edit", "-n", u.ns, "svc,cm", "").exits(0, "settings\nweb\n")
}

func TestKustomizeFolders(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	// A name that would be a flag, or shell code, if it were passed on as it is.
	const dir = "--help; $(x)"
	u.file(dir+"/settings.yaml", calmSettings)
	u.file(dir+"/kustomization.yaml", "namePrefix: prod-\nresources: [settings.yaml]\n")
	u.vars = append(u.vars, "PATH="+filepath.Join(u.home, "bin"))
	u.run("get", "-k", dir).exits(2, "needs kustomize or kubectl")

	u.file("bin/kubectl", "#!/bin/sh\nexec "+text.Shell(u.Programs.Kubectl)+` "$@"`)
	u.run("get", "-k", dir).exits(0, "name: prod-settings")
	u.run("diff", "-k", dir).exits(1, "mode: calm")
	u.run("apply", "-k", dir, "--yes").exits(0, "configmap/prod-settings")
	u.run("diff", "-k", dir).exits(0)

	u.run("apply", "-f", dir, "--yes").exits(2, "use -k "+text.Shell(dir))
	u.run("get", "-f", dir+"/kustomization.yaml").exits(2, "use -k ")
	u.run("get", "-k", dir+"/kustomization.yaml").exits(2, "-k takes a folder")
	u.run("get", "-k", "bin").exits(2, "no kustomization.yaml")
	u.run("get", "-k", "https://example.invalid/repo").exits(2, "does not fetch URLs")
	u.run("get", "-k", dir, "-R").exits(2, "does not go with")
	u.file("broken/kustomization.yaml", "resources: [absent.yaml]\n")
	u.run("diff", "-k", "broken").exits(2, "kubectl kustomize failed", "absent.yaml")
	u.file("flux/kustomization.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}}")
	u.run("get", "-f", "flux").exits(0, "name: apps")

	u.file("bin/kustomize", "#!/bin/sh\necho old field >&2\nexec kubectl kustomize \"$2\"")
	u.vars = append(u.vars, "PATH="+filepath.Join(u.home, "bin")+":"+os.Getenv("PATH"))
	u.sed("s/calm/loud/")
	u.run("edit", "-k", dir, "--yes").exits(0, "old field")
	u.run("get", "cm/prod-settings").exits(0, "mode: loud")
}

func TestEachReaderOfAFileReadsAlike(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const values = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  labels:\n    a: b\n    a: \"b\"\ndata: {version: 1.10, zip: 01234, country: NO}\n"
	file := u.file("c.yaml", "---# Source: a\n"+values+"---# Source: b\n"+values)
	u.run("apply", "-f", file, "--yes", "-o", "json").exits(0).report("pushed")
	live := u.run("get", "cm/c").exits(0, `version: "1.10"`, `zip: "01234"`, `country: "NO"`).stdout
	if tidied := u.run("get", "-f", file).exits(0); tidied.stdout != strings.Replace(live, "  namespace: "+u.ns+"\n", "", 1) || tidied.stderr != "" {
		t.Errorf("get -f gave %s\nand apply stored\n%s", tidied, live)
	}
	u.sed("s/NO/SE/")
	u.run("edit", "-f", file, "--yes", "-o", "json").exits(0).report("pushed")

	u.pipe(strings.Replace(values, `"b"`, "c", 1), "get", "-f", "-").exits(2, `stdin:7: duplicate key "a"`)
	u.pipe("apiVersion: a.b/v1\nkind: Thing\nspec:\n  size: 3\n  version: 1.10\n", "get", "-f", "-").
		exits(0, "stdin:5: spec.version is not kept as typed").lacks("spec.size")
	u.pipe("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: c-}}", "apply", "-f", "-", "--yes").exits(2, "generateName", "kubectl create")
}

func TestPrintedCommandsKeepTheConnectionButNoCredential(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	settings := u.Create(t, u.ns, calmSettings)
	config := must(clientcmd.LoadFromFile(u.kubeconfig))
	context := config.Contexts[config.CurrentContext]
	server := config.Clusters[context.Cluster].Server
	// Without the flags, this kubeconfig leads nowhere.
	config.Contexts[config.CurrentContext] = &clientcmdapi.Context{}
	u.kubeconfig = u.file("kubeconfig", string(must(clientcmd.Write(*config))))

	flags := []string{
		"--cluster", context.Cluster, "--server", server, "--tls-server-name", "localhost", "--user", context.AuthInfo,
		"--as", "on call", "--as-uid", "7", "--as-group", "system:masters", "--as-group", "it's; us", "--request-timeout", "1m",
	}
	u.sed("s/calm/loud/")
	out := u.run(append([]string{"edit", "cm/settings", "--dry-run", "--token", "hunter2"}, flags...)...).exits(0, "To go on").lacks("hunter2")
	printed := must(shlex.Split(regexp.MustCompile(`kamend (resume .*)`).FindStringSubmatch(out.stderr)[1]))
	if want := slices.Concat(printed[:2], flags, []string{"-n", u.ns}); !slices.Equal(printed, want) {
		t.Errorf("got %q, want %q", printed, want)
	}
	u.run(append(printed, "--yes")...).exits(0)
	u.has(settings, "data.mode", `"loud"`)
}

func TestKubercDecidesWhichLoginPluginsRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	config := must(clientcmd.LoadFromFile(u.kubeconfig))
	ran := filepath.Join(u.home, "ran")
	plugin := u.file("login", "#!/bin/sh\n: >"+text.Shell(ran)+"\nexit 1\n")
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: plugin, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}}
	u.kubeconfig = u.file("kubeconfig", string(must(clientcmd.Write(*config))))
	kuberc := func(name, policy string) string {
		return u.file(name, "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\ncredentialPluginPolicy: "+policy+"\n")
	}
	kuberc(".kube/kuberc", "DenyAll")
	const only = "Allowlist\ncredentialPluginAllowlist:\n- command: "
	const runs, forbidden = "the login plugin for", "kuberc's credentialPluginPolicy forbids"
	usual := u.vars
	for _, c := range []struct{ variable, flag, says string }{
		{says: forbidden},
		{variable: "KUBERC=off", says: runs},
		{variable: "KUBECTL_KUBERC=false", says: runs},
		{variable: "KUBERC=" + kuberc("listed", only+plugin), says: runs},
		{flag: kuberc("other", only+must(exec.LookPath("sh"))), says: forbidden},
		{flag: kuberc("misspelled", "DenyAl"), says: "unknown plugin policy"},
		{flag: "absent", says: "no such file"},
	} {
		u.vars = append(slices.Clip(usual), strings.Fields(c.variable)...)
		u.run("get", "cm", "--kuberc="+c.flag).exits(2, c.says)
		if didRun := os.Remove(ran) == nil; didRun != (c.says == runs) {
			t.Errorf("%+v: the plugin ran: %t", c, didRun)
		}
	}
}

func TestKubectlsVerbsAreHandedBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, line := range []string{"logs web -n a", "describe deploy/web -n a", "-n a exec -it web -- sh", "rollout pause deploy/web -n a", "api-resources -n a"} {
		u.run(strings.Fields(line)...).exits(2, "kubectl does this", "kubectl "+line+"\n")
	}
	u.run("logs", "a b", "--token", "hunter2", "--password=hunter2").exits(2, "logs 'a b'\n").lacks("hunter2")
	u.run("rollout", "undo", "deploy/web").exits(2, "Or use: kamend rollback")
	u.run("scale", "deploy/web", "--replicas=3").exits(2, "Or use: kamend set")
	u.run("rollout", "pause", "deploy/web").exits(2).lacks("Or use")
	u.run("rollout", "web").exits(2, "rollout/web").lacks("kubectl")
}

func TestKubectlsFlagsLeadOn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for line, says := range map[string]string{
		"apply -f a --validate=false": "leave it out",
		"apply -f a --force":          "--force-conflicts",
		"delete pod/a --force":        "only kubectl",
		"delete -f a":                 "name the objects",
		"apply --nothing":             "see kamend apply --help",
		"get deploy/web":              `"web" not found in namespace ` + u.ns,
		"edit deploy/web -o yaml":     "no terminal",
	} {
		u.run(strings.Fields(line)...).exits(2, says)
	}
	u.run("get", "node/absent").exits(2, `"absent" not found`).lacks("in namespace")
}

func TestFilesAreNamedAsToKubectl(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	a, b, comma := u.file("in/a.yaml", calmSettings), u.file("in/b.yaml", webService), u.file("a,b.yaml", webService)
	for _, files := range []string{a + "," + b, filepath.Join(filepath.Dir(a), "*.yaml")} {
		u.run("apply", "-f", files, "--dry-run").exits(0, "configmap/settings: would be", "service/web: would be")
	}
	u.run("apply", "-f", comma, "--dry-run").exits(0, "service/web: would be")
	u.run("apply", "-f", a+",absent.yaml", "--dry-run").exits(2, "kamend: absent.yaml: no such file")
	u.run("apply", "-f", a+"*x", "--dry-run").exits(2, "*x: no such file")
}

func TestAValueThatASlipMadeAKeyIsNotShown(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const head = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
	for rest, line := range map[string]string{
		"stringData: {password:hunter2}\n":                             "5",
		"stringData:\n  dsn: |\n    a\n  postgres://u:hunter2@h/db:\n": "8",
		"stringData:\npassword=hunter2: b\n":                           "6",
	} {
		file := u.file("s.yaml", head+rest)
		u.run("apply", "-f", file, "--dry-run").exits(2, "s.yaml:"+line+": a Secret's key").lacks("hunter2")
		u.run("apply", "-f", file, "--yes", "-o", "json").exits(2).lacks("hunter2")
	}
	u.apply(head + "stringData: {password: old}\n").exits(0)
	u.sed("s/password: old/{password:hunter2}/")
	u.run("edit", "secret/s", "--yes").lacks("hunter2", "pushed by")
	u.run("drafts").exits(0, "secret/s").lacks("hunter2")
}

func TestAServersWarningNamesItsFieldOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.pipe(webDeployment+"      imagePullSecrets: [{name: ''}]\n", "apply", "-f", "-", "--dry-run").
		exits(0, "warning: spec.template.spec.imagePullSecrets[0].name: invalid")
}
