package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/object/objecttest"
)

func TestCarry(t *testing.T) {
	const written = `{metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", args: [a], env: [{name: A, value: x}]}]}}`
	const injectedToleration = "{key: not-ready, tolerationSeconds: 300}"
	const pod = `{metadata: {name: web-1, labels: {app: web, pod-template-hash: h}}, status: {phase: Running},
	  spec: {nodeName: n1, hostname: web-0, tolerations: [` + injectedToleration + `], volumes: [{name: certs}], containers: [
	    {name: web, image: "mirror/web:1", args: [old], env: [{name: A, value: x}, {name: INJECTED, value: i}],
	     resources: {limits: {memory: 1Gi}}, volumeMounts: [{name: kube-api-access-x}]},
	    {name: proxy, image: "proxy:1"}]}}`
	for name, c := range map[string]struct {
		// inPod and inTemplate are old and new texts.
		inPod, inTemplate []string
		left              string
	}{
		"an image that a webhook rewrote": {inPod: []string{"mirror/web:1", "web:2"}, inTemplate: []string{"web:1", "web:2"}},
		"a variable":                      {inPod: []string{"value: x", "value: z"}, inTemplate: []string{"value: x", "value: z"}},
		"one after an injected one":       {inPod: []string{"value: i}", "value: i}, {name: B}"}, inTemplate: []string{"value: x}", "value: x}, {name: B}"}},
		"a limit that was defaulted":      {inPod: []string{"1Gi", "2Gi"}, inTemplate: []string{"args:", "resources: {limits: {memory: 2Gi}}, args:"}},
		"a first annotation":              {inPod: []string{"labels:", "annotations: {a: b}, labels:"}, inTemplate: []string{"labels:", "annotations: {a: b}, labels:"}},
		"a toleration":                    {inPod: []string{"300}", "300}, {key: gpu}"}, inTemplate: []string{"containers:", "tolerations: [{key: gpu}], containers:"}},
		"a shorter injected toleration":   {inPod: []string{"300", "30"}, inTemplate: []string{"containers:", "tolerations: [{key: not-ready, tolerationSeconds: 30}], containers:"}},
		"a renamed container": {inPod: []string{"{name: web,", "{name: app,"}, inTemplate: []string{
			`name: web, image: "web:1", args: [a]`, `name: app, image: "mirror/web:1", args: [old], resources: {limits: {memory: 1Gi}}`, "value: x}", "value: x}, {name: INJECTED, value: i}"}},
		"what the template has already": {inPod: []string{"[old]", "[a]"}},
		"a list of another revision":    {inPod: []string{"[old]", "[old, more]"}, left: "spec.containers[name=web].args"},
		"an injected container":         {inPod: []string{"proxy:1", "proxy:2", "value: x", "value: z"}, inTemplate: []string{"value: x", "value: z"}, left: "spec.containers[name=proxy].image"},
		"an injected variable, removed": {inPod: []string{", {name: INJECTED, value: i}", ""}, left: "spec.containers[name=web].env[name=INJECTED]"},
		"an injected volume":            {inPod: []string{"name: certs", "name: certs, emptyDir: {}"}, left: "spec.volumes"},
		"an injected toleration, gone":  {inPod: []string{injectedToleration, ""}, left: "spec.tolerations"},
		"what is this Pod's own": {
			inPod: []string{"n1", "n2", "web-0", "db", "hash: h", "hash: g", "name: web-1", "name: web-1, finalizers: [a/b]", "Running", "Failed"},
			left:  "metadata.finalizers metadata.labels.pod-template-hash spec.hostname spec.nodeName status.phase",
		},
	} {
		for _, holder := range []string{"{spec: {replicas: 2, template: %s}}", "{spec: {jobTemplate: {spec: {template: %s}}}}"} {
			podSchema := objecttest.DeploymentSchema().At(object.Fields("spec", "template"))
			workload := fmt.Sprintf(holder, written)
			got := Carry(objecttest.Parse(t, pod), objecttest.Parse(t, pod, c.inPod...), objecttest.Parse(t, workload), podSchema)
			var left []string
			for _, l := range got.Left {
				left = append(left, l.Path.String())
			}
			if !object.Equal(got.Workload, objecttest.Parse(t, workload, c.inTemplate...)) || strings.Join(left, " ") != c.left {
				t.Errorf("%s: got %v, and left %v", name, got.Workload, left)
			}
		}
	}
}
