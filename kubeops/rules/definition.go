package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/text"
)

// CheckDefinition returns an error finding for each value of u.Desired that a
// definition would refuse, for use where the server does not have that
// definition yet. OpenAPI is its openAPIV3Schema, and u.Schema is made from
// that. As on the server, a value that the update leaves alone may stay invalid.
func CheckDefinition(u Update, openAPI object.Object) []finding.Finding {
	if u.Schema == nil {
		return nil
	}
	desired, live := asMap(stored(u.Desired, u.Schema)), asMap(stored(u.Live, u.Schema))
	if u.HasStatus {
		desired = object.Without(desired, "status")
	}
	var found []finding.Finding
	add := func(checked, blamed object.Path, problem string) {
		was, existed := checked.Get(live)
		if now, _ := checked.Get(desired); u.Live == nil || !existed || !object.Equal(was, now) {
			message := "The definition in this batch refuses it: " + strings.TrimSuffix(problem, ".") + "."
			found = append(found, finding.NewError(finding.Invalid, finding.Schema, blamed, text.Safe(message)))
		}
	}
	checkKeywords(desired, openAPI, add)
	checkRules(newEvaluator(), nil, desired, u.Schema, add)
	return found
}

// faultFunc is told of a problem with the value at checked, to be shown at blamed.
type faultFunc func(checked, blamed object.Path, problem string)

// checkKeywords checks bounds, patterns and required fields with the server's own validator.
func checkKeywords(o, openAPI object.Object, fault faultFunc) {
	var s spec.Schema
	data, _ := json.Marshal(openAPI) // content is JSON by construction
	if json.Unmarshal(data, &s) != nil {
		return // the definition's own dry run says what is wrong with it
	}
	for _, err := range validate.NewSchemaValidator(&s, nil, "", strfmt.Default).Validate(o).Errors {
		invalid, ok := errors.AsType[*openapierrors.Validation](err)
		if !ok {
			continue
		}
		path, _ := object.ParsePath(invalid.Name)
		checked := path
		if invalid.Code() == openapierrors.RequiredFailCode && len(path) > 0 {
			checked = path[:len(path)-1]
		}
		fault(checked, path, strings.TrimPrefix(strings.Replace(invalid.Error(), " in body", "", 1), "."))
	}
}

// checkRules evaluates the CEL rules that need no old value.
func checkRules(e *evaluator, p object.Path, value any, s *schema.Schema, fault faultFunc) {
	if s == nil || value == nil {
		return
	}
	for _, r := range s.Rules {
		if !strings.Contains(r.Rule, "oldSelf") && e.fails(r, nil, value, s) {
			fault(p, p, cmp.Or(e.message(r, nil, value, s), r.Message, "the rule "+r.Rule+" fails"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(asMap(value))) {
		checkRules(e, p.Field(key), asMap(value)[key], s.Field(key), fault)
	}
	for i, item := range asList(value) {
		checkRules(e, p.Item(i, s.KeysOf(item)...), item, s.Items, fault)
	}
}
