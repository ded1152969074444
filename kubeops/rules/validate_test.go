package rules

import (
	"fmt"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
)

func TestValidate(t *testing.T) {
	l := openLab(t, "verdicts")
	l.Create(t, "crd-database")
	const (
		pod      = "{apiVersion: v1, kind: Pod, spec: %s}"
		app      = "{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, %s}]}}"
		database = "{apiVersion: corpus.example.com/v1, kind: Database, metadata: {name: a}, spec: %s}"
		whole    = "{apiVersion: %s}"
	)
	for _, c := range []struct{ frame, part, want string }{
		{pod, "{restartPolicy: '', hostname: null, containers: [{}]}", ""},
		{app, "resources: {limits: {cpu: 0.5, memory: 1e9}}, readinessProbe: {tcpSocket: {port: http}}", ""},
		{whole, "apps/v1, kind: ControllerRevision, data: {any: [thing]}", ""},
		{app, "imagePullPolicyy: Always", `unknown-field spec.containers[name=app].imagePullPolicyy: Unknown field "imagePullPolicyy". Did you mean "imagePullPolicy"?`},
		{app, "iamge: a", `unknown-field spec.containers[name=app].iamge: Unknown field "iamge". Did you mean "image"?`},
		{app, "environment: []", `unknown-field spec.containers[name=app].environment: Unknown field "environment". Did you mean "env"?`},
		{app, "nodeSelector: {}", `unknown-field spec.containers[name=app].nodeSelector: Unknown field "nodeSelector". Did you mean it one level up?`},
		{app, "limits: {}", `unknown-field spec.containers[name=app].limits: Unknown field "limits". Did you mean it under resources?`},
		{whole, "apps/v1, kind: Deployment, spec: {containers: []}", `unknown-field spec.containers: Unknown field "containers". Did you mean it under template.spec?`},
		{pod, "{dnsConfig: {zzz: 1}}", `unknown-field spec.dnsConfig.zzz: Unknown field "zzz". Known here: nameservers, options and searches.`},
		{pod, "{restartPolicy: never}", "invalid spec.restartPolicy: restartPolicy must be one of Always, Never, OnFailure."},
		{pod, "{priority: 3000000000}", "invalid spec.priority: priority must be between -2147483648 and 2147483647."},
		{pod, "{priority: 1.5}", "invalid spec.priority: priority must be an integer."},
		{pod, "{hostPID: 'true'}", "invalid spec.hostPID: hostPID must be true or false."},
		{pod, "{containers: {name: app}}", "invalid spec.containers: containers must be a list."},
		{app, "args: [{a: b}]", "invalid spec.containers[name=app].args[0]: an item of args must be a string."},
		{app, "resources: {limits: {memory: 1GB}}", "invalid spec.containers[name=app].resources.limits.memory: memory must be a quantity, such as 500m, 2 or 1Gi."},
		{whole, "v1, kind: Secret, data: {key: 'not base64!'}", "invalid data.key: key must be base64."},
		{database, "{tier: ''}", "invalid spec.tier: tier must be one of bronze, silver, gold."},
		{database, "{diskGb: 1}", `unknown-field spec.diskGb: Unknown field "diskGb". Did you mean "diskGB"?`},
	} {
		o := parse(fmt.Sprintf(c.frame, c.part))
		got := ""
		for _, f := range Validate(o, must(l.client.Schema(t.Context(), object.RefOf(o).GVK()))) {
			got += fmt.Sprintf("%s %s: %s", f.Kind, f.Path, f.Message)
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.part, got, c.want)
		}
	}
}
