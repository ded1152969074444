package refs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func pod(t *testing.T, spec string) object.Object {
	return objecttest.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop}, spec: {"+spec+"}}")
}

// spell gives "configmap/c:key by variable?" for an optional use of one key.
func spell(all []Reference) string {
	var said []string
	for _, r := range all {
		s := r.Target.String()
		if r.Key != "" {
			s += ":" + r.Key
		}
		for _, key := range r.Except {
			s += " -" + key
		}
		s += " by " + string(r.Use)
		if r.Optional {
			s += "?"
		}
		said = append(said, s)
	}
	return strings.Join(said, "; ")
}

func TestEachWayOfNamingConfig(t *testing.T) {
	const (
		whole = "volumes: [{name: v, configMap: {name: c}}], "
		some  = "volumes: [{name: v, secret: {secretName: s, items: [{key: a, path: tls/a.pem}, {key: b, path: tls2}]}}], "
		from  = "envFrom: [{secretRef: {name: s}}, {prefix: X_, configMapRef: {name: c}}]"
	)
	mount := func(rest string) string { return "containers: [{name: m, volumeMounts: [{name: v, " + rest + "}]}]" }
	for name, c := range map[string]struct{ spec, want string }{
		"nothing":  {"containers: [{name: m, env: [{name: A, value: b}]}], volumes: [{name: v, emptyDir: {}}]", ""},
		"nonsense": {"containers: [3, {env: x, envFrom: [null, {configMapRef: {name: 4}}]}], volumes: {configMap: []}", ""},
		"variables": {
			"containers: [{env: [{name: A, valueFrom: {configMapKeyRef: {name: c, key: a}}}, {name: B, valueFrom: {secretKeyRef: {name: s, key: b, optional: true}}}]}]",
			"configmap/c:a by variable; secret/s:b by variable?",
		},
		"envFrom":             {"containers: [{" + from + "}]", "configmap/c by envFrom; secret/s by envFrom"},
		"init and ephemeral":  {"initContainers: [{envFrom: [{secretRef: {name: i}}]}], ephemeralContainers: [{envFrom: [{secretRef: {name: e}}]}]", "secret/i by envFrom; secret/e by envFrom"},
		"overridden":          {"containers: [{env: [{name: X_A, value: b}], " + from + "}]", "configmap/c -A by envFrom; secret/s -X_A by envFrom"},
		"extended":            {"containers: [{env: [{name: X_A, value: '$(X_A):b'}], " + from + "}]", "configmap/c by envFrom; secret/s by envFrom"},
		"a volume":            {whole + mount("mountPath: /m"), "configmap/c by volume"},
		"not mounted":         {whole + "containers: [{volumeMounts: [{name: other}]}]", "configmap/c by volume that is not mounted"},
		"a subPath":           {whole + mount("subPath: ./a"), "configmap/c:a by subPath"},
		"a subPathExpr":       {whole + mount("subPathExpr: $(POD)"), "configmap/c by subPath"},
		"items":               {some + mount("mountPath: /m"), "secret/s:a by volume; secret/s:b by volume"},
		"a folder of items":   {some + mount("subPath: tls"), "secret/s:a by subPath; secret/s:b by volume that is not mounted"},
		"an item by its path": {some + mount("subPath: tls2"), "secret/s:b by subPath; secret/s:a by volume that is not mounted"},
		"mounted both ways":   {whole + mount("subPath: a}, {name: v}, {name: v"), "configmap/c:a by subPath; configmap/c by volume"},
		"in an init":          {whole + "initContainers: [{volumeMounts: [{name: v}]}]", "configmap/c by init container's mount"},
		"in a sidecar":        {whole + "initContainers: [{restartPolicy: Always, volumeMounts: [{name: v}]}]", "configmap/c by volume"},
		"projected": {
			"volumes: [{name: v, projected: {sources: [{configMap: {name: c, optional: true}}, {secret: {name: s, items: [{key: a, path: b}]}}]}}], " + mount("mountPath: /m"),
			"configmap/c by projected volume?; secret/s:a by projected volume",
		},
		"a driver":           {"volumes: [{name: v, csi: {nodePublishSecretRef: {name: s}}}], " + mount("mountPath: /m"), "secret/s by storage login"},
		"an unused driver":   {"volumes: [{name: v, rbd: {secretRef: {name: s}}}]", "secret/s by volume that is not mounted"},
		"a registry's login": {"imagePullSecrets: [{name: s}]", "secret/s by image pull"},
	} {
		o := pod(t, c.spec)
		found := Of(o)
		if got := spell(found); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		for _, r := range found {
			if at, _ := r.Path.Get(o); at != r.Target.Name || r.Target.Namespace != "shop" || !IsConfig(r.Target) {
				t.Errorf("%s: %s holds %v, and the target is %#v", name, r.Path, at, r.Target)
			}
		}
	}
}

func TestEachKindWithPods(t *testing.T) {
	const template = "{template: {spec: {containers: [{name: m, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]}}}"
	const path = "spec.template.spec.containers[name=m].env[name=A].valueFrom.secretKeyRef.name"
	for _, c := range []struct{ version, kind, spec, want string }{
		{"apps/v1", "Deployment", template, path},
		{"apps/v1", "StatefulSet", template, path},
		{"apps/v1", "DaemonSet", template, path},
		{"apps/v1", "ReplicaSet", template, path},
		{"v1", "ReplicationController", template, path},
		{"batch/v1", "Job", template, path},
		{"batch/v1", "CronJob", "{jobTemplate: {spec: " + template + "}}", "spec.jobTemplate." + path},
		{"example.com/v1", "Deployment", template, ""},
	} {
		got := ""
		for _, r := range Of(objecttest.Parse(t, fmt.Sprintf("{apiVersion: %s, kind: %s, spec: %s}", c.version, c.kind, c.spec))) {
			got += r.Path.String()
		}
		if got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.version, c.kind, got, c.want)
		}
	}
}

// A newer Kubernetes library that adds a way to name a ConfigMap or Secret fails this.
func TestTheTableHasEveryFieldOfAPodThatNamesConfig(t *testing.T) {
	var fields []string
	var walk func(of reflect.Type, at string)
	walk = func(of reflect.Type, at string) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
			of = of.Elem()
		}
		if of == reflect.TypeFor[corev1.LocalObjectReference]() {
			fields = append(fields, at+".name")
		}
		for i := 0; of.Kind() == reflect.Struct && i < of.NumField(); i++ {
			switch name, _, _ := strings.Cut(of.Field(i).Tag.Get("json"), ","); {
			case !of.Field(i).IsExported():
			case name == "secretName":
				fields = append(fields, at+"."+name)
			default:
				walk(of.Field(i).Type, strings.Trim(at+"."+name, "."))
			}
		}
	}
	walk(reflect.TypeFor[corev1.PodSpec](), "")
	if len(fields) < 25 {
		t.Fatalf("found only %v", fields)
	}
	for _, field := range fields {
		steps := strings.Split(field, ".")
		covered := slices.ContainsFunc(podTable, func(r row) bool {
			return slices.EqualFunc(strings.Split(r.at+"."+r.name, "."), steps, func(choices, step string) bool {
				return slices.Contains(strings.Split(choices, "|"), step)
			})
		})
		if !covered {
			t.Errorf("no row has %s", field)
		}
	}
}
