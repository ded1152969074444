package content

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/certificate/certificatetest"
	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

var today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)

// holding returns a ConfigMap or Secret with keys and values. An empty value is left out.
func holding(kind string, pairs ...string) object.Object {
	values := object.Object{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values[pairs[i]] = pairs[i+1]
		}
	}
	if kind == "ConfigMap" {
		return object.Object{"apiVersion": "v1", "kind": kind, "data": values}
	}
	return secret.Encode(object.Object{"apiVersion": "v1", "kind": "Secret", "type": kind, "stringData": values})
}

// expect wants one finding with some words, or with "" none.
func expect(t *testing.T, name string, live, desired object.Object, want string) (said string) {
	t.Helper()
	findings := Check(Change{live, desired, schema.BuiltIn(object.RefOf(desired).GVK()), today})
	for _, f := range findings {
		said += fmt.Sprintf("%s %s@%d: %s%s\n", f.Severity, f.Path, f.TextLine, f.Message, f.Detail)
	}
	if len(findings) != min(len(want), 1) || !strings.Contains(said, want) || finding.AnyError(findings) {
		t.Errorf("%s: got %q, want %q", name, said, want)
	}
	return said
}

func TestSyntax(t *testing.T) {
	const alert = "a: '{{ if .x }}y{{ end }}'\n"
	for _, c := range []struct{ name, key, before, after, want string }{
		{"a missing comma", "a.json", "{}", "{\n\"a\": 1\n\"hunter\": 2\n}", "@2: a.json is no longer valid JSON, at its line 2: a comma"},
		{"its twin", "a.json", "{}", "{\n\"a\": 1,\n\"b\": 2\n}", ""},
		{"a trailing comma", "a.json", "", "{\n\"a\": 1,\n\n}\n", "@2: a.json is not valid JSON, at its line 2: there is a comma"},
		{"not closed", "a.json", "{}", "{\n\"a\": 1\n", "@2:"},
		{"a bare word", "a.json", "{}", `{"a": hunter}`, "needs double quotes"},
		{"emptied", "a.json", "{}", " ", "it is empty"},
		{"broken already", "a.json", "{", "{{", ""},
		{"JSON under any key", "config", `{"a": 1}`, `{"a": 1`, "valid JSON"},
		{"a number is not plainly JSON", "config", `1`, `one`, ""},
		{"a new key with no extension", "config", "", `{"a": 1`, ""},
		{"a first comment", "a.json", "{}", "// why\n{}", "no comments"},
		{"more comments", "a.json", "// why\n{}", "// why\n{/* not */ \"a\": 1,}", ""},
		{"a fault among comments", "a.json", "// why\n{}", "// why\n{\"a\" 1}", "@2:"},
		{"new, with comments", "a.json", "", "// why\n{\"a\": \"http://b\",}", ""},
		{"new JSON lines", "a.json", "", "{}\n{}\n", ""},
		{"broken JSON lines", "a.json", "{}\n{}\n", "{}\n{\n{}\n", "@2:"},
		{"a new template", "a.json", "", `{"a": ${A}, "b": {{ .B }}}`, ""},
		{"a fault in a new template", "a.json", "", `{"a": ${A} "b": 1}`, "a comma"},
		{"a template gains a placeholder", "a.json", `{"a": "${A}"}`, `{"a": "${A}", "b": ${B}}`, ""},
		{"a template breaks", "a.json", `{"a": ${A}}`, `{"a": ${A},}`, "a comma"},
		{"a first placeholder", "a.json", `{"a": 1}`, `{"a": ${A}}`, "no longer"},
		{"a template with logic", "a.yaml", "", "{{ if .A }}\na: 1\n{{ else }}\na: 2\n{{ end }}\n", ""},
		{"a placeholder for lines", "a.yaml", "", "a: 1\n${MORE}\nb: 2\n", ""},
		{"logic within a string", "a.yaml", alert, alert + " b: 1\n", "@2:"},
		{"indentation", "a.yaml", "a: 1", "a:\n  b: 1\n  c: 1\n hunter: 2\n", "@4: a.yaml is no longer valid YAML"},
		{"its twin", "a.yaml", "a: 1", "a:\n  b: 1\n  c: !Ref d\n", ""},
		{"a later document", "a.yml", "a: 1", "a: 1\n---\nb: 1\nc: *hunter\n", "@4:"},
		{"several documents", "a.yml", "a: 1", "%YAML 1.2\n---\na: 1\n---\na: 1\n", ""},
		{"a repeated key", "a.yaml", "a: 1", "hunter: 1\nb: 1\nhunter: 2\n", "@3: a.yaml is no longer valid YAML, at its line 3: this repeats the key of its line 1"},
		{"merge keys", "a.yaml", "a: 1", "a: &a {x: 1}\nb:\n  <<: *a\n  x: 2\n", ""},
		{"prose", "notes", "to do: this", "to do: this: and that", ""},
		{"prose under a YAML name", "a.yaml", "see the wiki", "see: the: wiki", ""},
		{"TOML", "a.toml", "a = 1", "a = 1\nb = hunter\n", "@2: a.toml is no longer valid TOML"},
		{"a repeated TOML key", "a.toml", "a = 1", "hunter = 1\nhunter = 2\n", "@2:"},
		{"its twin", "a.toml", "a = 1", "a = 1\n[b]\na = 2\n", ""},
	} {
		expect(t, c.name, holding("ConfigMap", c.key, c.before), holding("ConfigMap", c.key, c.after), c.want)
		said := expect(t, c.name, holding("Opaque", c.key, c.before), holding("Opaque", c.key, c.after), c.want)
		if strings.Contains(said, "hunter") || strings.Contains(said, "'h'") {
			t.Errorf("%s: a Secret is quoted in %q", c.name, said)
		}
	}
	expect(t, "a renamed key", holding("ConfigMap", "a.json", "{"), holding("ConfigMap", "b.json", "{"), "")
}

func TestCertificates(t *testing.T) {
	good, goodKey := certificatetest.New(t, "good", today.Add(time.Minute), false)
	next, nextKey := certificatetest.New(t, "next", today, false)
	old, oldKey := certificatetest.New(t, "old", today.AddDate(-2, 0, 0), false)
	early, earlyKey := certificatetest.New(t, "early", today.AddDate(0, 0, 1), false)
	root, _ := certificatetest.New(t, "root", today, true)
	oldRoot, _ := certificatetest.New(t, "old root", today.AddDate(-2, 0, 0), true)
	tls := func(crt, key string) object.Object {
		return holding("kubernetes.io/tls", "tls.crt", crt, "tls.key", key)
	}
	bundle := func(pem string) object.Object { return holding("ConfigMap", "ca", pem) }
	lines := strings.SplitAfter(next, "\n")
	cut := strings.Join(lines[:2], "") + strings.Join(lines[3:], "")
	live := tls(good, goodKey)
	for _, c := range []struct {
		name          string
		live, desired object.Object
		want          string
	}{
		{"renewed", live, tls(next+root, nextKey), ""},
		{"issued by a fast clock", nil, live, ""},
		{"expired", live, tls(old, oldKey), "warning data[\"tls.crt\"]@0: The certificate for old expired on 2029-06-01"},
		{"not yet valid", nil, tls(early, earlyKey), "not valid until 2030-06-02"},
		{"only the certificate", live, tls(next, goodKey), `"tls.crt"]@0: The certificate for next in tls.crt does not fit`},
		{"only the key", live, tls(good, nextKey), `"tls.key"]@0: The certificate for good`},
		{"a misfit from before", tls(good, nextKey), tls(good+root, nextKey), ""},
		{"the issuer first", live, tls(root+good, goodKey), "not the first"},
		{"not PEM", live, tls("hunter", goodKey), "no certificate in PEM form"},
		{"indented", live, tls(strings.ReplaceAll(good, "\n", "\n  "), goodKey), "no indentation"},
		{"base64 twice", live, tls(good, base64.StdEncoding.EncodeToString([]byte(goodKey))), "once too often"},
		{"for a controller to fill", nil, object.With(tls("", ""), object.Object{"tls.crt": "", "tls.key": ""}, "data"), ""},
		{"a line is lost", live, tls(cut, nextKey), "cut short"},
		{"no end", bundle(root), bundle(root + strings.Join(lines[:3], "")), "cut short"},
		{"damaged before", bundle(cut), bundle(cut + root), ""},
		{"an old member stays", bundle(oldRoot), bundle(oldRoot + root), ""},
		{"an old member joins", bundle(root), bundle(root + oldRoot), "note data.ca"},
		{"only an old member", bundle(root), bundle(oldRoot), "warning data.ca"},
		{"within a config file", nil, bundle("ca: |\n  " + strings.ReplaceAll(old, "\n", "\n  ")), "expired"},
		{"words about PEM", nil, bundle("It starts with -----BEGIN CERTIFICATE-----."), ""},
	} {
		expect(t, c.name, c.live, c.desired, c.want)
	}
}

func TestLogins(t *testing.T) {
	entry := func(username, password, auth string) string {
		return fmt.Sprintf(`"hunter.io": {"username": %q, "password": %q, "auth": %q}`, username, password, base64.StdEncoding.EncodeToString([]byte(auth)))
	}
	good := entry("me", "hunter1", "me:hunter1")
	for _, c := range []struct{ name, before, after, want string }{
		{"only the password", good, entry("me", "hunter2", "me:hunter1"), "In this login, auth and password disagree, and the kubelet uses auth"},
		{"both", good, entry("me", "hunter:2", "me:hunter:2"), ""},
		{"only the name", good, entry("hunter", "hunter1", "me:hunter1"), "auth and username"},
		{"auth alone", good, entry("", "", "me:hunter2"), ""},
		{"no auth", good, entry("me", "hunter2", ""), ""},
		{"no pair", good, entry("", "", "hunter2"), "cannot use"},
		{"stale before", entry("me", "x", "me:hunter1"), entry("me", "x", "me:hunter2"), ""},
		{"one of two", "", `"z.io": {}, ` + entry("me", "x", "me:hunter1"), "login 2 of 2"},
	} {
		for key, around := range map[string]string{".dockerconfigjson": `{"auths": {%s}}`, ".dockercfg": "{%s}"} {
			said := expect(t, c.name, holding("Opaque", key, fmt.Sprintf(around, c.before)), holding("Opaque", key, fmt.Sprintf(around, c.after)), c.want)
			if strings.Contains(said, "hunter") {
				t.Errorf("%s: the Secret is quoted in %q", c.name, said)
			}
		}
	}
}

func TestQuantities(t *testing.T) {
	const (
		memory = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: a, resources: {limits: {memory: %s}}}]}}"
		cpu    = "{apiVersion: v1, kind: Pod, spec: {resources: {requests: {cpu: %s}}}}"
		quota  = "{apiVersion: v1, kind: ResourceQuota, spec: {hard: {%s}}}"
		limits = "{apiVersion: v1, kind: LimitRange, spec: {limits: [{%s}]}}"
		scaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {metrics: [{resource: {name: %s, target: {averageValue: 500m}}}]}}"
		custom = "{apiVersion: a.io/v1, kind: A, spec: {%s}}"
	)
	parse := func(format, value string) (o object.Object) {
		if err := yaml.Unmarshal(fmt.Appendf(nil, format, value), &o); err != nil {
			t.Fatal(err)
		}
		return o
	}
	for _, c := range []struct{ format, slip, want, twin string }{
		{memory, "512m", "512m is 0.512 bytes, since m means a thousandth. Write 512Mi.", "512M"},
		{memory, "4096m", "4096Mi", "1181116006400m"},
		{memory, "512", "Write 512Mi", "536870912"},
		{memory, "0.5", "Write 0.5Gi", "0.5Gi"},
		{memory, "512MB", "Write 512Mi", "0"},
		{memory, "1GB", "Write 1Gi", "1G"},
		{memory, "512mi", "Write 512Mi", "129e6"},
		{memory, "2 Gi", "Write 2Gi", "2Gi"},
		{cpu, "500M", "Write 500m", "500m"},
		{cpu, "500Mi", "Write 500m", "0.5"},
		{cpu, "500mc", "Write 500m", "2"},
		{cpu, "2Gi", "Write 2 ", "128"},
		{cpu, "500", "Write 500m", "64"},
		{quota, "limits.cpu: 500Mi", "500m", "limits.cpu: 500"},
		{quota, "requests.memory: 8", "8Gi", "pods: 8, a.io/gpu.memory: 8, cpu: 1k"},
		{quota, "fast.storageclass.storage.k8s.io/requests.storage: 100", "100Gi", "fast.storageclass.storage.k8s.io/persistentvolumeclaims: 100"},
		{limits, "default: {memory: 2}", "2Gi", "maxLimitRequestRatio: {memory: 2}"},
		{scaler, "memory", "500Mi", "cpu"},
		{"{apiVersion: v1, kind: PersistentVolumeClaim, spec: {resources: {requests: {storage: %s}}}}", "500m", "500Mi", "500Mi"},
		{"{apiVersion: v1, kind: Pod, spec: {volumes: [{name: a, emptyDir: {sizeLimit: %s}}]}}", "64m", "64Mi", "64Mi"},
		{custom, "db: {resources: {limits: {memory: 512m}}}", "512Mi", "driver: {memory: 512m}"},
	} {
		slip := parse(c.format, c.slip)
		expect(t, c.slip, nil, slip, c.want)
		expect(t, c.slip, parse(c.format, c.twin), slip, c.want)
		expect(t, c.twin, nil, parse(c.format, c.twin), "")
		expect(t, c.slip+", as it was", slip, object.With(slip, "b", "metadata", "labels", "a"), "")
	}
	const pod, slip = "{apiVersion: v1, kind: Pod, spec: {containers: [%s]}}", "{name: a, resources: {limits: {memory: 512m}}}"
	expect(t, "reordered", parse(pod, slip+", {name: b}"), parse(pod, "{name: b}, "+slip), "")
	other := strings.Replace(slip, "name: a", "name: b", 1)
	expect(t, "renamed", parse(pod, slip), parse(pod, other), "")
	expect(t, "repeated", parse(pod, slip), parse(pod, slip+", "+other), "containers[name=b]")
}
