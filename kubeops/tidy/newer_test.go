package tidy_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/tidy"
)

// These come from servers that are newer than the sandbox's.
func TestWhatNewerServersAddIsHidden(t *testing.T) {
	const (
		zone    = "topology.kubernetes.io/zone"
		pod     = "{apiVersion: v1, kind: Pod, spec: {nodeName: a}, metadata: {name: p, labels: {" + zone + ": a, topology.kubernetes.io/region: b}, "
		managed = "managedFields: [{manager: m, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: "
		driver  = "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {preventPodSchedulingIfMissing: "
	)
	labels, prevent := []string{"metadata", "labels"}, []string{"spec", "preventPodSchedulingIfMissing"}
	for _, c := range []struct {
		document string
		keys     []string
		want     any
	}{
		{pod + managed + "{'f:spec': {'f:containers': {}}}}]}}", labels, nil},
		{pod + managed + "{'f:metadata': {'f:labels': {'f:" + zone + "': {}}}}}]}}", labels, object.Object{zone: "a"}},
		{driver + "false}}", prevent, nil},
		{driver + "true}}", prevent, true},
	} {
		var live object.Object
		if err := yaml.Unmarshal([]byte(c.document), &live); err != nil {
			t.Fatal(err)
		}
		if got := object.At(tidy.Show(live, tidy.Clean, nil), c.keys...); !object.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.document, got, c.want)
		}
	}
}
