// Package objecttest lets the tests of pure packages spell objects in a line.
package objecttest

import (
	"fmt"
	"strings"
	"testing"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
)

// Parse reads YAML, after replacing each old text in it with the new one that follows.
func Parse(t testing.TB, text string, oldNew ...string) (o object.Object) {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte(strings.NewReplacer(oldNew...).Replace(text)))
	if err == nil {
		err = utiljson.Unmarshal(data, &o)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return o
}

// Spell gives findings a line each: "error invalid spec.replicas: The message."
func Spell(findings []finding.Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = fmt.Sprintf("%s %s %s: %s", f.Severity, f.Kind, f.Path, f.Message)
	}
	return strings.Join(lines, "\n")
}

// Deployment is a live object that helm applies.
const Deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, uid: u1, resourceVersion: "7", labels: {app: web},
  managedFields: [{manager: helm, operation: Apply, apiVersion: apps/v1, time: "2026-01-01T00:00:00Z", fieldsType: FieldsV1,
    fieldsV1: {"f:metadata": {"f:labels": {"f:app": {}}}, "f:spec": {"f:replicas": {}}}}]},
 spec: {replicas: 3, revisionHistoryLimit: 10, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: "web:1", env: [{name: DEBUG, value: "1"}]}]}}}}`

// DeploymentSchema knows the keyed lists of Deployment, and nothing else.
func DeploymentSchema() *schema.Schema {
	with := func(field string, inner *schema.Schema) *schema.Schema {
		return &schema.Schema{Open: true, Properties: map[string]*schema.Schema{field: inner}}
	}
	byName := func(item *schema.Schema) *schema.Schema {
		return &schema.Schema{Type: schema.Array, ListKeys: []string{"name"}, Items: item}
	}
	return with("spec", with("template", with("spec", with("containers", byName(with("env", byName(nil)))))))
}
