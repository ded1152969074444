package spelling

import (
	"encoding/json"
	"testing"

	"github.com/kamend/kamend/kubeops/manifest"
	"github.com/kamend/kamend/kubeops/object"
)

func TestAsStored(t *testing.T) {
	read := func(head, rest string) object.Object {
		docs, err := manifest.Parse("", []byte("{"+head+", "+rest+"}"))
		if err != nil {
			t.Fatal(err)
		}
		o, err := docs[0].Decode(nil)
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	const (
		deployment = "apiVersion: apps/v1, kind: Deployment, metadata: {name: a}"
		pod        = "apiVersion: v1, kind: Pod, metadata: {name: a}"
	)
	for _, c := range []struct{ head, sent, stored string }{
		{deployment, "spec: {paused: false, minReadySeconds: 0, replicas: 0}", "spec: {replicas: 0}"},
		{pod, "spec: {volumes: [{name: v, emptyDir: {}}], tolerations: [], nodeName: ''}", "spec: {volumes: [{name: v, emptyDir: {}}]}"},
		{pod, "spec: {serviceAccount: robot, containers: [{name: c}]}", "spec: {serviceAccount: robot, serviceAccountName: robot, containers: [{name: c}]}"},
		{pod, "spec: {tolerations: [null], containers: [{args: [a, null]}]}", "spec: {tolerations: [{}], containers: [{args: [a, '']}]}"},
		{pod, "spec: {fromTheFuture: 1, hostname: ''}", "spec: {fromTheFuture: 1}"},
		{pod, "spec: {hostname: [wrong], nodeName: ''}", "spec: {hostname: [wrong], nodeName: ''}"},
		{"apiVersion: v1, kind: Service, metadata: {name: a}", "spec: {ports: [{port: 80, targetPort: 0}]}", "spec: {ports: [{port: 80}]}"},
		{"apiVersion: v1, kind: Service, metadata: {name: a}", "spec: {ports: [{port: 80, targetPort: ''}]}", "spec: {ports: [{port: 80}]}"},
		{pod, "spec: {containers: [{resources: {limits: {cpu: 0.0005}}}]}", "spec: {containers: [{resources: {limits: {cpu: 1m}}}]}"},
		{"apiVersion: v1, kind: Secret, metadata: {name: a}", `data: {k: "YW\nJj\n", empty: ""}`, `data: {k: YWJj, empty: ""}`},
		{"apiVersion: rbac.authorization.k8s.io/v1, kind: Role", "metadata: {name: a}, rules: []", "metadata: {name: a}"},
		{"apiVersion: example.com/v1, kind: Lamp", "metadata: {name: a, labels: {}, finalizers: []}, spec: {n1: 0}", "metadata: {name: a}, spec: {n1: 0}"},
	} {
		if got := AsStored(read(c.head, c.sent)); !object.Equal(got, read(c.head, c.stored)) {
			spelled, _ := json.Marshal(got)
			t.Errorf("%s: got %s", c.sent, spelled)
		}
	}
}
