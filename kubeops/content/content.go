// Package content checks values that the API server takes as they come: config
// files, certificates, registry logins and amounts. It warns only of what a change
// causes, and never quotes a Secret's value. The package is pure.
package content

import (
	"encoding/base64"
	"maps"
	"slices"
	"time"

	"github.com/kamend/kamend/kubeops/finding"
	"github.com/kamend/kamend/kubeops/object"
	"github.com/kamend/kamend/kubeops/schema"
	"github.com/kamend/kamend/kubeops/secret"
)

// Change is an object, and what it is to become.
type Change struct {
	// Live is nil for a new object.
	Live, Desired object.Object
	Schema        *schema.Schema
	Now           time.Time
}

// checks are given the whole change. A new check is a row here or in valueChecks.
var checks = []func(Change) []finding.Finding{checkValues, checkKeyPairs, checkQuantities}

// valueChecks are given each value of a ConfigMap or Secret that is new or changes.
var valueChecks = []func(value) []finding.Finding{checkSyntax, checkDates, checkDamage, checkLogins}

// Check returns the warnings and notes about a change.
func Check(c Change) (findings []finding.Finding) {
	for _, check := range checks {
		findings = append(findings, check(c)...)
	}
	return findings
}

// value is one key of a ConfigMap or Secret, decoded.
type value struct {
	key, before, after string
	isSecret           bool
	now                time.Time
}

func checkValues(c Change) (findings []finding.Finding) {
	before, after := valuesOf(c.Live), valuesOf(c.Desired)
	// A value that only moves to a new key is not news.
	held := map[[2]string]bool{}
	for key, old := range before {
		held[[2]string{extension(key), old}] = true
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		old, existed := before[key]
		if existed && old == after[key] || !existed && held[[2]string{extension(key), after[key]}] {
			continue
		}
		for _, check := range valueChecks {
			findings = append(findings, check(value{key, old, after[key], secret.Is(c.Desired), c.Now})...)
		}
	}
	return findings
}

// valuesOf returns the values of a ConfigMap or Secret, and nothing for another kind.
func valuesOf(o object.Object) map[string]string {
	values := map[string]string{}
	if !secret.Is(o) && object.RefOf(o).Type() != "ConfigMap" {
		return values
	}
	for _, field := range []string{secret.Data, secret.StringData} {
		for key, v := range object.Map(o, field) {
			s, ok := v.(string)
			if field == secret.Data && secret.Is(o) {
				raw, err := base64.StdEncoding.DecodeString(s)
				s, ok = string(raw), ok && err == nil
			}
			if ok {
				values[key] = s
			}
		}
	}
	return values
}

// warning is about a line of a key's text, or with 0 about all of it.
func warning(key string, line int, message string) finding.Finding {
	f := finding.NewWarning(finding.Content, finding.Rule, object.Fields(secret.Data, key), message)
	f.TextLine = line
	return f
}
