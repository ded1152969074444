package chart

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/secret"
)

var confidential = regexp.MustCompile(`(?i)pass|secret|token|key|credential|auth|cert|dsn|ur[il]`)

func secretOf(values object.Object) object.Object {
	return object.Object{"apiVersion": "v1", "kind": "Secret", secret.StringData: values}
}

// secretsAmong returns, each as a Secret, those of a release's values that seem bound for one.
// A chart may put a password into a URL or hash it, so the rendered Secrets alone would not mask it.
func secretsAmong(r release, documents []document) (secrets []object.Object) {
	var inSecrets, elsewhere []string
	for _, o := range objectsOf(documents) {
		texts := &elsewhere
		var content any = o
		if secret.Is(o) {
			texts, content = &inSecrets, []any{o[secret.StringData], secret.Decode(o)[secret.StringData]}
		}
		walk(content, nil, func(_ object.Path, v any) { *texts = append(*texts, spell(v)) })
	}
	visit := func(p object.Path, v any) {
		value := strings.TrimSpace(spell(v))
		if _, isBool := v.(bool); isBool || value == "" {
			return
		}
		isIn := func(texts []string) bool {
			return slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, value) })
		}
		key := p[len(p)-1].Field
		isNamed, isInSecret := confidential.MatchString(key), isIn(inSecrets)
		if isNamed && isInSecret || (isNamed || isInSecret) && !isIn(elsewhere) {
			secrets = append(secrets, secretOf(object.Object{key: value}))
		}
	}
	// A value that a later layer overrides is still in its file.
	for _, l := range r.layers {
		walk(l.values, nil, visit)
	}
	for _, p := range r.parameters {
		visit(p.path, p.value)
	}
	return secrets
}
